//! The text of a trust file: its limits, its spellings and its frozen version.

use petrel_sig::frontend::TrustError;
use petrel_sig::{Insecure, KeyStatus, PublicKeyFile, Scheme, TrustDraft, TrustFile};

use super::{broken_rule, count, edited, first, frozen, next, public, updated};

#[test]
fn every_limit_holds_on_both_sides_in_drafts_and_in_text() {
    let (held, parses) = (first(), |text: String| TrustFile::parse(text.as_bytes()).is_ok());
    let text = held.to_text();
    let names = [("x".repeat(128), true), ("zoë b".into(), true), ("x".repeat(129), false)];
    let bad =
        ["", "a:b", "a=b", "a\u{202e}b", "a\u{a0}b", "a\tb", " a"].map(|name| (name.into(), false));
    for (name, passes) in names.into_iter().chain(bad) {
        assert_eq!(TrustDraft::new(&name).is_ok(), passes, "{name}");
        assert_eq!(held.edit().add(&name, public('d')).is_ok(), passes, "{name}");
        assert_eq!(
            parses(text.replace("project app", &format!("project {name}"))),
            passes,
            "{name}"
        );
        assert_eq!(parses(text.replace("key a:", &format!("key {name}:"))), passes, "{name}");
    }
    for (number, passes) in [(32, true), (33, false)] {
        assert_eq!(held.edit().threshold(count(number)).is_ok(), passes);
        assert_eq!(parses(text.replace("threshold 2", &format!("threshold {number}"))), passes);
        assert_eq!(held.edit().purposes("a", &vec!["p"; number]).is_ok(), passes);
        assert_eq!(
            parses(text.replacen("active", &format!("active for{}", " p".repeat(number)), 1)),
            passes
        );
    }
    assert!(
        held.edit().purposes("a", &["a b"]).is_err() && held.edit().purposes("a", &[""]).is_err()
    );
    assert!(parses(edited(&held, |it| it.expires(Some(253_402_300_799))).unwrap().to_text()));
    assert!(held.edit().expires(Some(253_402_300_800)).is_err());
    let last =
        TrustFile::parse(text.replace("version 1", &format!("version {}", u64::MAX)).as_bytes())
            .unwrap();
    assert!(matches!(broken_rule(last.edit().finish(Insecure::Refuse)), TrustError::OverLimit(_)));
    for (number, passes) in [(2010, true), (2011, false)] {
        let changes = "was threshold 1\n".repeat(number) + "-----";
        assert!(!parses(text.replacen("-----", &changes, 1)));
        assert_eq!(
            parses(text.replace("version 1", "version 2").replacen("-----", &changes, 1)),
            passes
        );
    }

    let small = PublicKeyFile::parse(&frozen("v1/xmss-sha2-10-256.pub")).unwrap();
    let mut full = held.edit();
    (3..1000).for_each(|_| _ = full.add("d", small.clone()).unwrap());
    assert!(full.add("d", small.clone()).is_err());
    for (more, passes) in [(997, true), (998, false)] {
        let keys = (0..more).map(|number: u32| {
            let raw = [&small.as_raw()[..64], &number.to_le_bytes()].concat();
            PublicKeyFile::from_raw(small.scheme(), &raw).unwrap()
        });
        let lines = keys.clone().map(|key| format!("key d: {} revoked\n", key.fingerprint()));
        let lines = lines.collect::<String>() + "-----";
        let blocks: String = keys.map(|key| key.to_text().replace("PUBLIC", "LISTED")).collect();
        assert_eq!(parses(text.replacen("-----", &lines, 1) + &blocks), passes);
    }
}

#[test]
fn the_rules_of_format_2_have_one_spelling_and_one_order() {
    let new = first().to_text();
    let parsed = |format: u8, lines: &str| {
        let text = new.replacen("petrel-trust 2", &format!("petrel-trust {format}"), 1);
        let file =
            TrustFile::parse(text.replacen("require-project\n", lines, 1).as_bytes()).ok()?;
        Some((file.max_age(), file.min_counter(), file.requires_project()))
    };
    assert_eq!((parsed(1, ""), parsed(2, "")), (Some((None, 0, false)), None));
    for (lines, rules) in [
        ("require-project\n", (None, 0, true)),
        ("max-age 0d\n", (Some(0), 0, false)),
        ("max-age 86401s\n", (Some(86_401), 0, false)),
        ("min-counter 18446744073709551615\n", (None, u64::MAX, false)),
        ("max-age 90d\nmin-counter 1\nrequire-project\n", (Some(7_776_000), 1, true)),
    ] {
        assert_eq!([1, 2, 3].map(|format| parsed(format, lines)), [None, Some(rules), None]);
    }
    for line in [
        "max-age 86400s",
        "max-age 090d",
        "max-age +1d",
        "max-age 1",
        "max-age never",
        "max-age 213503982334602d",
        "min-counter 0",
        "min-counter 18446744073709551616",
        "min-counter 1\nmax-age 1d",
        "min-counter 1\nmin-counter 1",
        "require-project no",
        "threshold 1",
    ] {
        assert_eq!(parsed(2, &format!("{line}\n")), None, "{line}");
    }
}

#[test]
fn it_survives_saving_again_and_takes_no_other_text() {
    let file = next(&first(), |it| it.retire("c", 7)?.expires(Some(86_400)), "ab");
    let text = file.to_text();
    let utf_16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = format!("\u{feff}\n  {}", text.replace('\n', " \r\n\r\n\t"));
    for saved in [
        &utf_16[..],
        spaced.as_bytes(),
        text.replace('\n', "\r").as_bytes(),
        text.trim_end().as_bytes(),
    ] {
        assert_eq!(TrustFile::parse(saved).unwrap(), file);
    }
    let extra = format!("key e: {} active\n", public('d').fingerprint());
    for (at, _) in
        [(0, "")].into_iter().chain(text.match_indices('\n').map(|(at, it)| (at + 1, it)))
    {
        for line in ["# a remark\n", "- a remark\n", "was a remark\n", &extra] {
            let changed = [&text[..at], line, &text[at..]].concat();
            assert!(TrustFile::parse(changed.as_bytes()).is_err(), "{line} at {at}");
        }
    }
    let [a, b] = ['a', 'b'].map(|owner| public(owner).fingerprint().to_string());
    let was_c = format!("was key c: {}", public('c').fingerprint());
    for (old, new) in [
        ("trust 2", "trust 1"),
        ("trust 2", "trust 3"),
        ("version 2", "version 02"),
        ("version 2", "version 0"),
        ("threshold 2", "threshold +2"),
        ("threshold 2", "threshold 0"),
        ("T00:00:00Z", "T01:00:00+01:00"),
        ("retired 7", "retired 07"),
        ("retired 7", "retired"),
        (" active\n", " active for a  b\n"),
        (" active\n", " active for é\n"),
        (&a, &b),
        (&was_c, &was_c[..was_c.len() - 1]),
        (&was_c, &format!("{}g", &was_c[..was_c.len() - 1])),
        ("LISTED", "PUBLIC"),
        ("SIGNATURE-----\niVBl", "SIGNATURE-----\niV Bl"),
        ("SIGNATURE-----\niVBl", "SIGNATURE-----iV Bl"),
    ] {
        assert!(TrustFile::parse(text.replace(old, new).as_bytes()).is_err(), "{new}");
    }
    // Without its lines it is no list of keys either, which would have the revoked ones in it.
    assert!(PublicKeyFile::parse(&text.as_bytes()[text.find("-----").unwrap()..]).is_err());
}

#[test]
fn frozen_version_1_opens_and_updates() {
    let read = |name| frozen(&format!("trust-1/{name}.trust"));
    let [one, two] = [1, 2].map(|version| TrustFile::parse(&read(version)).unwrap());
    assert_eq!([one.to_text().into_bytes(), two.to_text().into_bytes()], [read(1), read(2)]);
    assert_eq!(updated(&one, &[&two]), Ok(2));
    assert_eq!(
        (two.project(), two.threshold(), two.expires()),
        ("frozen ✓", count(2), Some(4_102_444_800))
    );
    assert_eq!(
        (one.signatures(), two.signatures().unwrap().file().statements().count()),
        (None, 3)
    );
    let keys: Vec<_> = two
        .keys()
        .iter()
        .map(|it| (it.owner(), it.status(), it.purposes().collect::<Vec<_>>()))
        .collect();
    assert_eq!(
        keys,
        [
            ("alice", KeyStatus::Active, vec![]),
            ("bob", KeyStatus::Retired(1), vec![]),
            ("zoë b", KeyStatus::Revoked, vec![]),
            ("dave", KeyStatus::Active, vec!["firmware", "trust"]),
        ]
    );
    assert_eq!(
        two.keys().iter().map(|it| it.status().name()).collect::<String>(),
        "activeretiredrevokedactive"
    );
    assert_eq!(two.keys()[0].public_key().scheme(), Scheme::default());
}

#[test]
fn another_kind_of_file_is_named() {
    let text = first().to_text();
    for (file, words) in [
        (text[text.find("-----").unwrap()..].into(), "must start with"),
        (frozen("v1/directory.manifest"), "manifest"),
        (frozen("v1/solmae-512.pub"), "key or signature"),
    ] {
        let error = TrustFile::parse(&file).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_fault_is_named_with_the_line_that_an_editor_shows() {
    let text = next(&first(), |it| it.retire("c", 7), "ab").to_text();
    let [a, b] = ['a', 'b'].map(|owner| public(owner).fingerprint().to_string());
    let block = public('b').to_text();
    let digits = block.lines().nth(2).unwrap();
    let end = "-----END PETREL SIGNATURE";
    for (old, new, faulty, words) in [
        ("petrel-trust 2", "petrel-trust 1", "petrel-trust", "malformed"),
        ("version 2", "version 02", "version 02", "malformed"),
        ("require-project\n", "require-project\nrule\n", "rule", "malformed"),
        ("key b:", "key b=:", "key b=", "malformed"),
        (&b, &a, "key b:", "not the next one below"),
        (digits, &digits.to_lowercase(), "key b:", "damaged"),
        (end, &format!("----- a remark\n{end}"), "----- a", "is text among"),
        (end, &format!("a remark -----\n{end}"), "a remark", "is text among"),
    ] {
        for blank_lines in ["", "\n", "\n\n"] {
            let changed = blank_lines.to_owned() + &text.replacen(old, new, 1);
            let number = 1 + changed.lines().position(|line| line.starts_with(faulty)).unwrap();
            let error = TrustFile::parse(changed.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(&format!("line {number} ")) && error.contains(words), "{error}");
        }
    }
}

#[test]
fn a_fault_of_the_whole_file_is_named() {
    let text = next(&first(), |it| Ok(it), "ab").to_text();
    let (unsigned, signatures) = text.split_at(text.find("-----BEGIN PETREL SIGNATURE").unwrap());
    let listed = |key: &str| key.replace("PUBLIC KEY", "LISTED KEY");
    let key_of_a = listed(&public('a').to_text());
    let not_a_key = signatures.replace("SIGNATURE", "LISTED KEY");
    for (changed, words) in [
        (text.replace('\n', " "), "all on one line"),
        (text.clone() + signatures, "other text follows"),
        (unsigned.to_owned() + &listed(&public('d').to_text()), "other text follows"),
        (text.replacen(&key_of_a, &not_a_key, 1), "a signature"),
    ] {
        let error = TrustFile::parse(changed.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
