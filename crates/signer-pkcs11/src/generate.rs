//! Makes a key pair inside a token, whose private key never leaves it.

use cryptoki::mechanism::Mechanism;
use cryptoki::object::{Attribute, AttributeType, ObjectClass};
use petrel_signer_protocol::{Ask, Outcome};

use crate::key::{ED25519, ED25519_CURVE, ML_DSA, attribute};
use crate::token::{Access, Token, explain};
use crate::uri::Uri;

pub(crate) fn key_pair(algorithm: &str, uri: &Uri, ask: Ask<'_>) -> Outcome<()> {
    let (mechanism, parameters) = match ML_DSA.iter().find(|(name, _)| *name == algorithm) {
        Some(&(_, set)) => (Mechanism::MlDsaKeyPairGen, Attribute::ParameterSet(set.into())),
        None if algorithm == ED25519 => {
            (Mechanism::EccEdwardsKeyPairGen, Attribute::EcParams(ED25519_CURVE[0].into()))
        }
        None => return Err("the algorithm is ml-dsa-44, ml-dsa-65, ml-dsa-87 or ed25519".into()),
    };
    let label = uri.get("object").ok_or("the URI needs object=, the new key's label")?;
    let mut fresh_id = [0; 16];
    getrandom::fill(&mut fresh_id).map_err(|error| error.to_string())?;
    let id = uri.get("id").unwrap_or(&fresh_id);

    let token = Token::open(uri, Access::Write, ask)?;
    let names = [Attribute::Label(label.into()), Attribute::Id(id.into())];
    // A second key of the same name would make the first one's URI match both.
    for class in [ObjectClass::PRIVATE_KEY, ObjectClass::PUBLIC_KEY] {
        for name in &names {
            let template = [Attribute::Class(class), name.clone()];
            if !token.session.find_objects(&template).map_err(explain)?.is_empty() {
                return Err("the token has a key of that label or id already".into());
            }
        }
    }
    let public = [Attribute::Token(true), Attribute::Verify(true), parameters];
    let private = [
        Attribute::Token(true),
        Attribute::Private(true),
        Attribute::Sensitive(true),
        Attribute::Extractable(false),
        Attribute::Sign(true),
    ];
    let [public, private] = [&public[..], &private].map(|own| [own, &names].concat());
    let (_, private) =
        token.session.generate_key_pair(&mechanism, &public, &private).map_err(explain)?;
    match attribute(&token, private, AttributeType::NeverExtractable)? {
        Some(Attribute::NeverExtractable(true)) => Ok(()),
        _ => Err("the key was made, but the token does not say that it cannot be extracted".into()),
    }
}
