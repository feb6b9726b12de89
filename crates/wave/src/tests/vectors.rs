//! Signatures made by the Wavelet authors' trapdoor.

use std::vec::Vec;

use petrel_testkit::{SeededRng, Value, cases, external_vector_path, hex_field, on_each_backend};

use super::{decompress, parse, vector};
use crate::claim::{self, Claim};
use crate::paper::{Code, TritString};
use crate::params::sealed::Sealed;
use crate::params::{Form, Level};
use crate::triples::Triples;
use crate::trits::{Block, Vector};
use crate::{BfpKey, Error, VerifyingKey, Wavelet128, batch, hash, public_matrix, source};

const LEVEL: &Level = Wavelet128::LEVEL;
type RowBlocks = <Wavelet128 as Sealed>::RowBlocks;

const CODES: [(Code, &str); 2] = [(Code::TwoTmr, "tmr2"), (Code::ThreeTmr, "tmr3")];

fn file() -> Value {
    petrel_testkit::read_json(external_vector_path("wavelet/cases.json"))
}

fn trits(case: &Value, name: &str) -> Option<TritString> {
    TritString::from_digits(&parse(case[name].as_str()?))
}

fn signature(case: &Value, form: Form) -> Option<Vec<u8>> {
    let body = match form {
        Form::Truncated => hex_field(case, "tmr3"),
        Form::Full => Code::ThreeTmr.compress(&trits(case, "e")?),
    };
    Some([hex_field(case, "salt"), body].concat())
}

/// Takes the hash from the case, since most were made with the authors' own, biased one.
fn claim(case: &Value, form: Form, signature: &[u8]) -> Result<(Vec<Block>, usize), Error> {
    let (mut blocks, hash) = (claim::blocks(LEVEL), trits(case, "hash_trits").unwrap().blocks);
    let (mut claim, _) = Claim::decode(LEVEL, form, &mut blocks, signature)?;
    claim.sum.update(LEVEL.r(), |index, word| word + hash.word(index));
    claim.pair(LEVEL);
    let weight = claim.weight;
    Ok((blocks, weight))
}

#[test]
#[ignore = "needs the external vectors"]
fn external_vectors_get_their_verdicts_from_every_verifier() {
    let compact = std::fs::read(external_vector_path("wavelet/pk.bin")).unwrap();
    let key = VerifyingKey::<Wavelet128>::from_bytes(&compact).unwrap();
    assert!(key.to_bytes() == compact);
    let full_key = VerifyingKey::<crate::Wave128>::from_bytes(&compact).unwrap();
    let (file, bitsliced) = (file(), key.to_bitsliced_bytes());
    on_each_backend(|backend| {
        let bfp = BfpKey::precompute(&full_key, &mut SeededRng::new(5)).unwrap();
        let triples = Triples::new(backend, key.matrix.rows());
        let mut seen = [0; 2];
        for case in cases(&file, "cases") {
            for form in [Form::Truncated, Form::Full] {
                let Some(signature) = signature(case, form) else { continue };
                let claim = || claim(case, form, &signature);
                let judge = |check: &dyn Fn(&mut Claim) -> Result<(), Error>| {
                    let (mut blocks, weight) = claim()?;
                    check(&mut Claim::new(LEVEL, &mut blocks, weight))
                };
                let mut verdicts = Vec::from([
                    judge(&|c| public_matrix::check_compact(backend, LEVEL, &compact, c)),
                    judge(&|c| public_matrix::check_rows(backend, key.matrix.rows(), c)),
                    judge(&|c| triples.check(backend, c)),
                    judge(&|c| source::check_compact::<RowBlocks>(LEVEL, &mut &*compact, c)),
                    judge(&|c| source::check_bitsliced::<RowBlocks>(LEVEL, &mut &*bitsliced, c)),
                ]);
                let claims = [claim()].into_iter();
                verdicts.extend(batch::check_together(backend, LEVEL, key.matrix.rows(), claims));
                if form == Form::Full {
                    verdicts.push(claim().and_then(|(blocks, _)| bfp.check(&blocks)));
                }
                let valid = case["valid"] == true;
                assert!(
                    verdicts.iter().all(|v| v.is_ok() == valid),
                    "{}: {verdicts:?}",
                    case["name"]
                );
                seen[usize::from(valid)] += 1;
            }
        }
        assert!(seen[0] >= 8 && seen[1] >= 14, "{seen:?}");

        let mut in_both_forms = 0;
        for case in cases(&file, "cases").iter().filter(|case| case["hash"] == "paper") {
            let (message, short) = (hex_field(case, "message"), signature(case, Form::Truncated));
            let short = short.unwrap();
            assert_eq!(key.verify(&message, &short).is_ok(), case["valid"] == true);
            let full = signature(case, Form::Full);
            let passes = full.is_some_and(|full| full_key.verify(&message, &full).is_ok());
            assert_eq!(passes, case["valid"] == true);
            in_both_forms += usize::from(passes);
        }
        assert!(in_both_forms >= 2);
    });
}

#[test]
#[ignore = "needs the external vectors"]
fn external_vectors_agree_on_hashes_and_encodings() {
    let file = file();
    for case in cases(&file, "cases") {
        let salt = hex_field(case, "salt");
        let digest = hash::digest(&salt, &hex_field(case, "message"));
        assert_eq!(digest[..], hex_field(case, "digest"));
        let mut hash = [Block::ZERO; 12];
        hash::expand(&digest, LEVEL.r(), &mut hash);
        let theirs = vector(&parse(case["hash_trits"].as_str().unwrap()));
        assert_eq!(hash[..] == theirs, case["hash"] == "paper");
        for (code, name) in CODES {
            let (s, bytes) = (trits(case, "s").unwrap(), hex_field(case, name));
            assert_eq!(code.compress(&s), bytes);
            assert_eq!(decompress(code, &bytes, LEVEL.k()), Ok(s));
        }
    }
    for bad in cases(&file, "bad_encodings") {
        let (code, _) = CODES.into_iter().find(|(_, name)| bad["code"] == *name).unwrap();
        assert!(decompress(code, &hex_field(bad, "data"), LEVEL.k()).is_err(), "{}", bad["name"]);
    }
}
