//! The PKCS#11 URI of RFC 7512.

use std::collections::BTreeMap;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use petrel_signer_protocol::Outcome;

/// The attributes of the path. Another one could match nothing, so it is refused.
const PATH_ATTRIBUTES: [&str; 13] = [
    "token",
    "manufacturer",
    "serial",
    "model",
    "library-manufacturer",
    "library-description",
    "library-version",
    "slot-manufacturer",
    "slot-description",
    "slot-id",
    "object",
    "type",
    "id",
];

/// No message quotes a URI, since it may hold a PIN.
pub(crate) struct Uri {
    path: BTreeMap<String, Vec<u8>>,
    pub(crate) module: PathBuf,
}

impl Uri {
    /// Takes a URI with or without its `pkcs11:`, which Petrel takes as this signer's name.
    pub(crate) fn parse(text: &str) -> Outcome<Self> {
        let text = text.strip_prefix("pkcs11:").unwrap_or(text);
        let lower = text.to_ascii_lowercase();
        if lower.contains("pin-value") || lower.contains("pin-source") {
            return Err(
                "the URI holds a PIN or its source; leave that out, and give it as a passphrase"
                    .into(),
            );
        }
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let mut path = attributes(path, ';', &PATH_ATTRIBUTES)?;
        let module = attributes(query, '&', &["module-path"])?.remove("module-path");
        let module = module.and_then(|bytes| String::from_utf8(bytes).ok()).map(PathBuf::from);
        // A relative path would let the current directory choose the code that gets the PIN.
        let module = module.filter(|path| path.is_absolute());
        let module = module.ok_or("the URI must end in ?module-path= and an absolute path")?;
        if path.get("type").is_some_and(|class| class != b"private") {
            return Err("the URI's type must be private, or be left out".into());
        }
        // Numbers are kept as they are printed. A version without a minor part has the minor part 0.
        if let Some(id) = path.get_mut("slot-id") {
            *id = number(id)?.to_string().into();
        }
        if let Some(version) = path.get_mut("library-version") {
            let mut parts = version.splitn(2, |&byte| byte == b'.').map(number);
            let [major, minor] = [parts.next(), parts.next()].map(|part| part.unwrap_or(Ok(0)));
            *version = format!("{}.{}", major?, minor?).into();
        }
        Ok(Self { path, module })
    }

    pub(crate) fn get(&self, attribute: &str) -> Option<&[u8]> {
        self.path.get(attribute).map(Vec::as_slice)
    }

    /// Whether each of these attributes that the URI has is of the value given.
    pub(crate) fn matches(&self, actual: &[(&str, &str)]) -> bool {
        actual.iter().all(|(name, value)| self.get(name).is_none_or(|it| it == value.as_bytes()))
    }
}

fn attributes(text: &str, separator: char, known: &[&str]) -> Outcome<BTreeMap<String, Vec<u8>>> {
    let mut found = BTreeMap::new();
    for attribute in text.split(separator).filter(|_| !text.is_empty()) {
        let (name, value) = attribute.split_once('=').ok_or("an attribute of the URI has no =")?;
        let name = name.to_ascii_lowercase();
        if !known.contains(&name.as_str()) {
            return Err(format!("an attribute of the URI is none of: {}", known.join(", ")).into());
        }
        let is_escape = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 2;
        if !value.split('%').skip(1).all(is_escape) {
            return Err("a % in the URI is not followed by two hexadecimal digits".into());
        }
        if found.insert(name, percent_decode_str(value).collect()).is_some() {
            return Err("the URI has an attribute twice".into());
        }
    }
    Ok(found)
}

fn number(digits: &[u8]) -> Outcome<u64> {
    let text = str::from_utf8(digits).ok().filter(|_| digits.iter().all(u8::is_ascii_digit));
    Ok(text.and_then(|text| text.parse().ok()).ok_or("a number in the URI is not decimal")?)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn attributes_are_decoded_and_an_absent_one_matches_anything() {
        let text = "pkcs11:token=My%20token%3b;id=%00%fF;serial=;slot-id=007;library-version=3;type=private?module-path=/a%26b.so";
        let uri = Uri::parse(text).unwrap();
        assert_eq!((uri.get("id"), uri.module.to_str()), (Some(&[0, 255][..]), Some("/a&b.so")));
        assert!(uri.matches(&[("token", "My token;"), ("serial", ""), ("model", "any")]));
        assert!(uri.matches(&[("slot-id", "7"), ("library-version", "3.0")]));
        for other in [("token", "My token"), ("serial", "1"), ("library-version", "3.1")] {
            assert!(!uri.matches(&[other]), "{other:?}");
        }
        assert!(Uri::parse("?module-path=/m").unwrap().matches(&[("token", "any")]));
    }

    #[test]
    fn each_bad_uri_is_refused_for_its_reason_and_is_not_quoted() {
        for (text, reason) in [
            ("?module-path=/m&pin-value=4711", "holds a PIN"),
            ("PIN-VALUE=4711?module-path=/m", "holds a PIN"),
            ("?module-path=/m;pin-value=4711", "holds a PIN"),
            ("?module-path=/m&pin-source=file:4711", "holds a PIN"),
            ("?module-path=/m&pin=4711", "none of"),
            ("?module-name=4711", "none of"),
            ("label=4711?module-path=/m", "none of"),
            ("token=4711", "absolute path"),
            ("?module-path=./4711.so", "absolute path"),
            ("token=a;token=a?module-path=/m", "twice"),
            ("token=a;?module-path=/m", "has no ="),
            ("id=%4?module-path=/m", "two hexadecimal"),
            ("id=%é?module-path=/m", "two hexadecimal"),
            ("type=public?module-path=/m", "must be private"),
            ("slot-id=+1?module-path=/m", "not decimal"),
            ("library-version=1.?module-path=/m", "not decimal"),
        ] {
            let error = Uri::parse(text).err().expect(text).to_string();
            assert!(error.contains(reason) && !error.contains("4711"), "{text}: {error}");
        }
    }
}
