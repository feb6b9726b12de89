//! Runs conformance/vectors, whose README gives the schema.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use petrel_sig::frontend::{Cause, SignatureOrManifest};
use petrel_sig::{
    Accepted, Error, ErrorKind, Insecure, Policy, PublicKeyFile, Scheme, SigningKey, Status,
    TrustFile, TrustStore, Unattended, VerifyingKey,
};
use petrel_testkit::{Value, cases, hex_field, read_json, same_on_each_backend};

fn files() -> impl Iterator<Item = (PathBuf, Value)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../conformance/vectors");
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).map(|path| {
        let file = read_json(&path);
        (path, file)
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The byte strings that the cases of one file share.
#[derive(Default)]
struct Shared(BTreeMap<String, Vec<u8>>);

impl Shared {
    fn of(file: &Value) -> Self {
        let named = file["shared"].as_object().unwrap().iter();
        Self(named.map(|(name, value)| (name.clone(), Self::default().bytes(value))).collect())
    }

    fn bytes(&self, value: &Value) -> Vec<u8> {
        if let Some(digits) = value.as_str() {
            hex::decode(digits).unwrap()
        } else if let Some(pieces) = value.as_array() {
            pieces.iter().map(|piece| self.bytes(piece)).collect::<Vec<_>>().concat()
        } else if let Some(text) = value["text"].as_str() {
            text.into()
        } else if let Some(name) = value["shared"].as_str() {
            let whole = &self.0[name];
            let edge = |name, default| value[name].as_u64().map_or(default, |at| at as usize);
            whole[edge("start", 0)..edge("end", whole.len())].to_vec()
        } else {
            let scheme = text(&value["scheme"]).parse().unwrap();
            let seed = hex_field(value, "seed").try_into().unwrap();
            let key = SigningKey::from_seed(scheme, &seed, Insecure::Refuse).unwrap();
            key.public_key().as_raw().to_vec()
        }
    }

    fn trusted(&self, case: &Value) -> Result<TrustStore, Error> {
        let files = case["keys"].as_array().map_or(vec![&case["trust_file"]], Vec::from_iter);
        let join = |ring: TrustStore, file| {
            ring.join(&TrustStore::parse(&self.bytes(file), Insecure::Refuse)?)
        };
        files.into_iter().try_fold(TrustStore::default(), join)
    }

    /// The verdict, and the agreed counter or the version that is then held, if the case has
    /// either.
    fn judge(&self, case: &Value) -> (Result<(), Error>, Option<u64>) {
        if case["type"] == "update" {
            let held = TrustFile::parse(&self.bytes(&case["trust_file"])).unwrap();
            let updates: Vec<_> = cases(case, "updates").iter().map(|it| self.bytes(it)).collect();
            let (newest, verdict) = held.updated(&updates, Insecure::Refuse);
            return (verdict.map_err(|(_, error)| error), Some(newest.version()));
        }
        self.verify(case).map_or_else(|error| (Err(error), None), |counter| (Ok(()), counter))
    }

    /// The agreed counter, if the case has one.
    fn verify(&self, case: &Value) -> Result<Option<u64>, Error> {
        let field = |name: &str| self.bytes(&case[name]);
        let counter = |accepted: Accepted| Some(accepted.verified().agreed_counter());
        match text(&case["type"]) {
            "raw" => {
                let key = PublicKeyFile::from_raw(text(&case["scheme"]).parse()?, &field("key"))?;
                let key = VerifyingKey::new(&key, Insecure::Refuse)?;
                let context = case.get("context").map_or(Vec::new(), |it| self.bytes(it));
                let verify = || {
                    key.verify_raw_with_context(&field("message"), &context, &field("signature"))
                };
                same_on_each_backend(|_| verify().is_ok());
                verify().map(|()| None)
            }
            "file" => {
                let (trusted, policy) = (self.trusted(case)?, policy(&case["policy"]));
                let Some(name) = case["own_name"].as_str() else {
                    let beside = SignatureOrManifest::parse(field("signature"))?;
                    let check = beside.check(&trusted, b"", policy)?;
                    return check.finish_reading(&field("content")[..]).map(counter);
                };
                let folder = tempfile::tempdir().unwrap();
                let path = folder.path().join(name);
                fs::write(&path, field("content")).unwrap();
                fs::write(folder.path().join(format!("{name}.pqsig")), field("signature")).unwrap();
                trusted.verify_file(&path, None, policy, &Unattended(None)).map(counter)
            }
            #[cfg(target_os = "linux")]
            "directory" => self.judge_directory(case).map(counter),
            other => panic!("a case of the type {other}"),
        }
    }

    /// Other systems refuse some of the names.
    #[cfg(target_os = "linux")]
    fn judge_directory(&self, case: &Value) -> Result<Accepted, Error> {
        use std::ffi::OsString;
        use std::os::unix::ffi::OsStringExt;
        use std::os::unix::fs::{PermissionsExt, symlink};

        use petrel_sig::manifest::{Links, Selection};

        let folder = tempfile::tempdir().unwrap();
        let [top, manifest] =
            [text(&case["own_name"]), "manifest"].map(|name| folder.path().join(name));
        fs::create_dir(&top).unwrap();
        fs::write(&manifest, self.bytes(&case["manifest"])).unwrap();
        let name = |value| OsString::from_vec(self.bytes(value));
        for entry in case["entries"].as_array().unwrap() {
            let path = top.join(name(&entry["path"]));
            if let Some(target) = entry.get("target") {
                symlink(name(target), path).unwrap();
            } else if let Some(content) = entry.get("content") {
                fs::write(&path, self.bytes(content)).unwrap();
                let mode = u32::from_str_radix(text(&entry["mode"]), 8).unwrap();
                fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
            } else {
                fs::create_dir(path).unwrap();
            }
        }
        let rules = &case["policy"];
        let all = Selection::new().links(match rules["links"].as_str() {
            None => Links::Inside,
            Some("follow") => Links::Follow,
            Some("text") => Links::Text,
            Some(other) => panic!("a rule on links named {other}"),
        });
        let all = rules["modes"].as_bool().into_iter().fold(all, Selection::modes);
        self.trusted(case)?.verify_directory(
            &top,
            &all,
            &manifest,
            policy(rules),
            &Unattended(None),
        )
    }
}

fn policy(rules: &Value) -> Policy<'_> {
    rules.as_object().unwrap().iter().fold(Policy::new(), |policy, (rule, value)| {
        let number = || value.as_u64().unwrap();
        match rule.as_str() {
            "allow_retired" if value == true => policy.allow_retired(),
            "any_name" if value == true => policy.any_name(),
            // These two belong to a directory's selection.
            "links" | "modes" => policy,
            "at" => policy.at(number()),
            "max_age" => policy.max_age(number()),
            "min_counter" => policy.min_counter(text(value).parse().unwrap()),
            "name" => policy.name(text(value).as_bytes()),
            "purpose" => policy.purpose(text(value)),
            "threshold" => policy.threshold((number() as usize).try_into().unwrap()),
            other => panic!("a rule named {other}"),
        }
    })
}

/// The vectors tell a reserved message from other invalid signatures, which share its kind.
fn verdict_of(error: &Error) -> String {
    match (error.kind(), error.cause()) {
        (ErrorKind::InvalidSignature, Cause::ReservedMessage) => "ReservedPrefix".into(),
        (kind, _) => format!("{kind:?}"),
    }
}

fn run_files(are_slow: bool, at_least: usize) {
    let (mut count, mut wrong) = (0, Vec::new());
    for (path, file) in files().filter(|(_, file)| file["slow"] == are_slow) {
        let shared = Shared::of(&file);
        let can_run = |case: &&Value| cfg!(target_os = "linux") || case["type"] != "directory";
        for case in cases(&file, "cases").iter().filter(can_run) {
            let (outcome, number) = shared.judge(case);
            let verdict = outcome.as_ref().map_or_else(verdict_of, |()| "Valid".into());
            let is_found = |stated| text(stated).parse().ok() == number;
            if case["verdict"] != verdict || !case.get("result").is_none_or(is_found) {
                wrong.push(format!("{}: {}: {outcome:?} {number:?}", path.display(), case["name"]));
            }
            count += 1;
        }
    }
    assert!(count >= at_least && wrong.is_empty(), "of {count} cases:\n{}", wrong.join("\n"));
}

#[test]
fn each_vector_gets_its_verdict() {
    run_files(false, 800);
}

#[test]
#[ignore = "it makes Wave keys of levels 3 and 5"]
fn heavy_each_slow_vector_gets_its_verdict() {
    run_files(true, 100);
}

#[test]
fn each_scheme_that_is_not_insecure_has_vectors() {
    let named: Vec<_> = files().flat_map(|(_, file)| cases(&file, "schemes").to_vec()).collect();
    for scheme in Scheme::all().filter(|scheme| scheme.status() != Status::Insecure) {
        assert!(named.contains(&scheme.name().into()), "{scheme}");
    }
}
