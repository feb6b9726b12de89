//! Which updates replace a trust file, and which are refused.

use petrel_sig::frontend::{Subject, TrustError};
use petrel_sig::{Claims, Insecure, TrustFile};

use super::{
    Edit, broken_rule, count, edited, first, next, public, signed_as, signed_text, spliced,
    updated, with_key,
};

#[test]
fn an_update_needs_a_threshold_of_the_old_keys_and_of_the_new() {
    use TrustError::{TooFewNewKeys, TooFewOldKeys};
    let held = first();
    let replace: Edit = |it| it.retire("a", 9)?.revoke("b")?.add("d", public('d'));
    for (signers, verdict) in [
        ("acd", Ok(2)),
        ("bcd", Ok(2)),
        ("c", Err(TooFewOldKeys { signers: 1, threshold: 2 })),
        ("cccd", Err(TooFewOldKeys { signers: 1, threshold: 2 })),
        ("abc", Err(TooFewNewKeys { signers: 1, threshold: 2 })),
        ("abd", Err(TooFewNewKeys { signers: 1, threshold: 2 })),
    ] {
        let verdict = verdict.map_err(|rule| (0, rule));
        assert_eq!(updated(&held, &[&next(&held, replace, signers)]), verdict, "{signers}");
    }
    let unsigned = edited(&held, replace).unwrap();
    assert_eq!(updated(&held, &[&unsigned]), Err((0, TooFewOldKeys { signers: 0, threshold: 2 })));

    // Each side has its own threshold.
    let (lower, raise): (Edit, Edit) = (|it| it.threshold(count(1)), |it| it.threshold(count(3)));
    assert!(updated(&held, &[&next(&held, lower, "a")]).is_err());
    assert!(updated(&held, &[&next(&held, raise, "ab")]).is_err());
    assert_eq!(updated(&held, &[&next(&held, raise, "abc")]), Ok(2));
}

#[test]
fn only_active_keys_that_may_sign_for_trust_take_part() {
    let limit: Edit = |it| {
        it.add("d", public('d'))?
            .purposes("a", &["file", "trusted"])?
            .purposes("b", &["file", "trust"])
    };
    let held = edited(&edited(&first(), limit).unwrap(), |it| it.retire("c", u64::MAX)).unwrap();
    for (signers, passes) in [("bd", true), ("abc", false), ("acd", false)] {
        assert_eq!(
            updated(&held, &[&next(&held, |it| Ok(it), signers)]).is_ok(),
            passes,
            "{signers}"
        );
    }
}

#[test]
fn no_other_statement_signs_an_update() {
    let (held, claims) = (first(), Claims::new().subject(Subject::Trust).purpose("trust"));
    let text = edited(&held, |it| Ok(it)).unwrap().to_text();
    assert_eq!(updated(&held, &[&signed_as(&text, "ab", claims)]), Ok(2));
    for claims in
        [claims.subject(Subject::File), claims.subject(Subject::Directory), claims.purpose("file")]
    {
        assert!(updated(&held, &[&signed_as(&text, "ab", claims)]).is_err());
    }
    let moved =
        signed_text(&text, "ab").to_text().replace("expires never", "expires 2100-01-01T00:00:00Z");
    let too_few = TrustError::TooFewOldKeys { signers: 0, threshold: 2 };
    assert_eq!(updated(&held, &[&TrustFile::parse(moved.as_bytes()).unwrap()]), Err((0, too_few)));
}

#[test]
fn versions_are_applied_one_by_one_in_any_order() {
    use TrustError::{Older, OtherContent, OtherProject, Skipped};
    let one = first();
    let two = next(&one, |it| it.expires(Some(1)), "ab");
    let three = next(&two, |it| it.threshold(count(3)), "abc");
    assert_eq!(updated(&one, &[&three, &one, &two, &two]), Ok(3));
    assert_eq!(updated(&two, &[&one, &three]), Ok(3));
    assert_eq!(updated(&two, &[&one, &next(&one, |it| it.expires(Some(1)), "c")]), Ok(2));
    assert_eq!(updated(&two, &[]), Ok(2));
    assert_eq!(updated(&one, &[&next(&one, |it| it.expires(Some(1)), "c"), &two]), Ok(2));
    assert_eq!(updated(&one, &[&one, &three]), Err((1, Skipped { missing: 2, found: 3 })));
    assert_eq!(updated(&three, &[&two, &one]), Err((0, Older { held: 3, newest: 2 })));

    let fork = next(&one, |it| it.expires(Some(2)), "ab");
    assert_eq!(updated(&two, &[&three, &fork]), Err((1, OtherContent(2))));
    assert_eq!(updated(&one, &[&two, &fork]), Err((1, OtherContent(2))));
    let other = signed_text(
        &edited(&one, |it| Ok(it)).unwrap().to_text().replace("project app", "project ap"),
        "ab",
    );
    assert_eq!(updated(&one, &[&other]), Err((0, OtherProject("ap".into()))));
    assert_eq!(updated(&three, &[&three, &other]), Err((1, OtherProject("ap".into()))));
}

#[test]
fn a_revocation_is_for_good() {
    let held = edited(&first(), |it| it.revoke("c")).unwrap();
    let same = edited(&held, |it| Ok(it)).unwrap();
    let text = same.to_text();
    let without_c: String =
        text.split_inclusive('\n').filter(|line| !line.starts_with("key c")).collect();
    let without_c = &without_c[..without_c.rfind("-----BEGIN").unwrap()];
    let other_revoked =
        with_key(&TrustFile::parse(without_c.as_bytes()).unwrap(), "c", &public('d')).replace(
            &format!("{} active", public('d').fingerprint()),
            &format!("{} revoked", public('d').fingerprint()),
        );
    for text in [
        &text.replace(" revoked", " active"),
        &text.replace(" revoked", " retired 0"),
        without_c,
        &other_revoked,
    ] {
        let dropped = TrustError::RevocationDropped("c".into());
        assert_eq!(updated(&held, &[&signed_text(text, "abc")]), Err((0, dropped)));
    }
    for returned in
        [public('c'), spliced(None, 'c'), spliced(Some('d'), 'c'), spliced(Some('c'), 'd')]
    {
        let rule = TrustError::RevokedHalf { owner: "d".into(), revoked: "c".into() };
        assert_eq!(
            broken_rule(held.edit().add("d", returned.clone()).unwrap().finish(Insecure::Refuse)),
            rule
        );
        let refusal = TrustFile::parse(with_key(&same, "d", &returned).as_bytes()).unwrap_err();
        assert!(refusal.to_string().contains("a second time"), "{refusal}");
    }
    for edit in [(|it| it.retire("c", 1)) as Edit, |it| it.purposes("c", &[])] {
        assert_eq!(broken_rule(edited(&held, edit)), TrustError::AlreadyRevoked("c".into()));
    }
}
