# shellcheck shell=bash
# Makes the files that the manual's samples and the programs read.

# Version 1 of the trust file has the key `release`, whose passphrase is the one in the manual.
export PETREL_PASSPHRASE="a passphrase"
petrel keygen -q -o release
petrel trust new -q -o app.trust --name app --threshold 1 -p release.pub
echo "a release" >app.tar
petrel sign -q -k release.key --counter 7 app.tar

# Version 2 adds the key `device`.
petrel keygen -q -o device --no-passphrase
mkdir downloads
cp app.tar app.tar.pqsig downloads
petrel trust edit -q app.trust -o downloads/app-2.trust --add device.pub
petrel trust sign -q downloads/app-2.trust -k release.key

mkdir -p dist/bin
cp app.tar dist/bin/app
petrel manifest sign -q dist -k release.key --counter 7 -o dist.manifest
petrel request -q app.tar --counter 7 -o app.pqreq
petrel manifest request -q dist -o dist.pqreq

echo "an image" >app.bin
petrel key export -q --format flash device.pub -o device.flash
petrel sign -q -k device.key --binary --purpose firmware --digest sha256 --counter 12 app.bin
