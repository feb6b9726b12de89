//! A private key in a token, and its public key.

use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::dsa::{HedgeType, SignAdditionalContext};
use cryptoki::mechanism::eddsa::{EddsaParams, EddsaSignatureScheme};
use cryptoki::object::{
    Attribute, AttributeType, KeyType, MlDsaParameterSetType, ObjectClass, ObjectHandle,
};
use cryptoki::session::UserType;
use petrel_signer_protocol::{Ask, Key, Outcome};

use crate::token::{Access, Token, explain, only};
use crate::uri::Uri;

pub(crate) const ED25519: &str = "ed25519";
/// The two ways in which `CKA_EC_PARAMS` names the curve: RFC 8410's OID, and RFC 8032's name.
pub(crate) const ED25519_CURVE: [&[u8]; 2] = [b"\x06\x03\x2b\x65\x70", b"\x13\x0cedwards25519"];
pub(crate) const ML_DSA: [(&str, MlDsaParameterSetType); 3] = [
    ("ml-dsa-44", MlDsaParameterSetType::ML_DSA_44),
    ("ml-dsa-65", MlDsaParameterSetType::ML_DSA_65),
    ("ml-dsa-87", MlDsaParameterSetType::ML_DSA_87),
];

pub(crate) struct TokenKey {
    token: Token,
    private: ObjectHandle,
    /// Whether the key wants the PIN again for each signature.
    always_authenticates: bool,
    algorithm: &'static str,
    public: Vec<u8>,
}

impl TokenKey {
    pub(crate) fn find(uri: &Uri, ask: Ask<'_>) -> Outcome<Self> {
        let token = Token::open(uri, Access::Read, ask)?;
        let private = token.objects(ObjectClass::PRIVATE_KEY, uri)?;
        let private = only(&private, "private key", "add object= or id=")?;
        let (algorithm, public) = public_key(&token, private)?;
        let always = attribute(&token, private, AttributeType::AlwaysAuthenticate)?;
        let always_authenticates = matches!(always, Some(Attribute::AlwaysAuthenticate(true)));
        Ok(Self { token, private, always_authenticates, algorithm, public })
    }
}

impl Key for TokenKey {
    fn public(&self) -> (&str, &[u8]) {
        (self.algorithm, &self.public)
    }

    fn sign(&mut self, message: &[u8], context: &[u8], ask: Ask<'_>) -> Outcome<Vec<u8>> {
        // Without parameters, these mechanisms are pure Ed25519, and ML-DSA with an empty context.
        let context = Some(context).filter(|context| !context.is_empty());
        let mechanism = match self.algorithm {
            ED25519 => Mechanism::Eddsa(EddsaParams::new(EddsaSignatureScheme::Pure)),
            _ => Mechanism::MlDsa(SignAdditionalContext::new(HedgeType::Preferred, context)),
        };
        let session = &self.token.session;
        if !self.always_authenticates {
            return Ok(session.sign(&mechanism, self.private, message).map_err(explain)?);
        }
        // This login must follow C_SignInit, which `cryptoki` offers apart only for signing in parts.
        session.sign_init(&mechanism, self.private).map_err(explain)?;
        self.token.log_in(UserType::ContextSpecific, ask)?;
        Ok(session.sign_update(message).and_then(|()| session.sign_final()).map_err(explain)?)
    }
}

/// One attribute of an object, unless it has none or hides it.
pub(crate) fn attribute(
    token: &Token,
    object: ObjectHandle,
    wanted: AttributeType,
) -> Outcome<Option<Attribute>> {
    Ok(token.session.get_attributes(object, &[wanted]).map_err(explain)?.pop())
}

/// The algorithm and the raw public key of a `private` key. They are in another object, which has
/// the same identifier, or else the same label.
fn public_key(token: &Token, private: ObjectHandle) -> Outcome<(&'static str, Vec<u8>)> {
    const OTHER: &str = "the key is neither of ML-DSA nor of Ed25519";
    let kind = match attribute(token, private, AttributeType::KeyType)? {
        Some(Attribute::KeyType(kind @ (KeyType::ML_DSA | KeyType::EC_EDWARDS))) => kind,
        _ => return Err(OTHER.into()),
    };
    let name = match attribute(token, private, AttributeType::Id)? {
        Some(Attribute::Id(id)) if !id.is_empty() => Some(Attribute::Id(id)),
        _ => attribute(token, private, AttributeType::Label)?,
    };
    let mut template = vec![Attribute::Class(ObjectClass::PUBLIC_KEY), Attribute::KeyType(kind)];
    template.extend(name);
    let public = token.session.find_objects(&template).map_err(explain)?;
    let public = only(&public, "public key", "give each pair an id of its own")?;

    let wanted = match kind {
        KeyType::ML_DSA => [AttributeType::ParameterSet, AttributeType::Value],
        _ => [AttributeType::EcParams, AttributeType::EcPoint],
    };
    match &token.session.get_attributes(public, &wanted).map_err(explain)?[..] {
        [Attribute::ParameterSet(set), Attribute::Value(key)] => {
            let known = ML_DSA.iter().find(|(_, known)| *known == (*set).into());
            Ok((known.ok_or(OTHER)?.0, key.clone()))
        }
        [Attribute::EcParams(curve), Attribute::EcPoint(point)] => {
            let point = ed25519_point(point).filter(|_| ED25519_CURVE.contains(&&curve[..]));
            Ok((ED25519, point.ok_or(OTHER)?.into()))
        }
        _ => Err("the token does not give the public key".into()),
    }
}

/// The standard has the point bare, and SoftHSM wraps it in an OCTET STRING. Only the length tells
/// which, since a bare point may start with the same bytes.
fn ed25519_point(stored: &[u8]) -> Option<&[u8]> {
    match stored.len() {
        32 => Some(stored),
        34 => stored.strip_prefix(&[0x04, 32]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::ed25519_point;

    #[test]
    fn a_bare_point_that_starts_like_a_wrapped_one_stays_whole() {
        let point = [0x04, 32].repeat(16);
        assert_eq!(ed25519_point(&point), Some(&point[..]));
        assert_eq!(ed25519_point(&[&[0x04, 32], &point[..]].concat()), Some(&point[..]));
        assert_eq!(ed25519_point(&[&[0x03, 32], &point[..]].concat()), None);
        assert_eq!(ed25519_point(&[0; 57]), None);
    }
}
