//! The same program works with every scheme crate.

use petrel_testkit::SeededRng;

fn is_shareable(_: &(impl Send + Sync + std::fmt::Debug)) {}

macro_rules! verifies {
    ($library:ident, $set:ty, $key:expr) => {{
        use $library::{Error, ParameterSet, Signature, VerifyingKey};
        let signature = $key.sign(b"message").unwrap();
        let bytes = Vec::from(signature.clone());
        assert!(bytes.len() <= <$set>::SIGNATURE_BYTES);
        assert_eq!(Signature::<$set>::try_from(&bytes[..]), Ok(signature));
        assert_eq!(Signature::<$set>::try_from(&[][..]), Err(Error::InvalidSignature));

        let encoded = $key.verifying_key().to_bytes();
        assert_eq!(encoded.len(), <$set>::PUBLIC_KEY_BYTES);
        let public = VerifyingKey::<$set>::from_bytes(&encoded).unwrap();
        let cut = VerifyingKey::<$set>::from_bytes(&encoded[1..]);
        assert!(matches!(cut, Err(Error::InvalidPublicKey(_))));
        assert_eq!(public.clone(), $key.verifying_key());
        is_shareable(&public);
        is_shareable(&$key);

        let items: [(&[u8], &[u8]); 3] = [(b"other", &bytes), (b"message", &bytes), (b"", b"")];
        let expected = [Err(Error::InvalidSignature), Ok(()), Err(Error::InvalidSignature)];
        assert_eq!(items.map(|(message, signature)| public.verify(message, signature)), expected);
        assert_eq!(public.verify_batch(&items), expected);
        public
    }};
}

macro_rules! stateless {
    ($library:ident, $set:ty) => {
        #[test]
        fn $library() {
            use signature::{Signer, Verifier};
            use $library::{ParameterSet, SigningKey};
            let key = SigningKey::<$set>::generate(&mut SeededRng::new(1)).unwrap();
            assert_eq!(key.to_bytes().len(), <$set>::SECRET_KEY_BYTES);
            let copy = SigningKey::<$set>::from_bytes(&key.to_bytes()).unwrap().clone();
            let public = verifies!($library, $set, copy);
            let signature = Signer::sign(&key, b"message");
            assert!(Verifier::verify(&public, b"message", &signature).is_ok());
            assert!(Verifier::verify(&public, b"other", &signature).is_err());
        }
    };
}

macro_rules! stateful {
    ($library:ident, $set:ty) => {
        #[test]
        fn $library() {
            let mut key = $library::SigningKey::<$set>::generate(&mut SeededRng::new(1)).unwrap();
            verifies!($library, $set, key);
            assert_eq!(key.unused(), 1..1024);
        }
    };
}

stateless!(petrel_solmae, petrel_solmae::Solmae512);
stateless!(petrel_wave, petrel_wave::insecure::Wavelet64);
stateless!(petrel_tachyon, petrel_tachyon::TachyonL1);
stateless!(petrel_ml_dsa, petrel_ml_dsa::MlDsa44);
stateful!(petrel_xmss, petrel_xmss::XmssSha2_10_256);
stateful!(petrel_k2sn, petrel_k2sn::insecure::K2snH10);
