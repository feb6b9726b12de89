//! The arguments of a verifier: whom it trusts, and what it requires.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{CounterFile, Input, Plan};
use petrel_sig::{Policy, TrustStore};

use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::{age, input, time};
use crate::verdict::Wording;

// Whom a verifier trusts, and what it requires.
#[derive(Args)]
#[group(skip)]
pub(crate) struct TrustOptions {
    /// A trust file; or a file of public keys, a directory of .pub files or a secret .vk key, with
    /// -p for each
    #[arg(short = 'p', long = "public-key", required = true, value_name = "NAME.pub", value_parser = input())]
    keys: Vec<Input>,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    pub(crate) passphrase: Existing,
}

#[derive(Args)]
#[group(id = "rules")]
struct Rules {
    /// Require that it was signed under this name, or is at this path in a manifest
    #[arg(long, value_name = "NAME")]
    expect_name: Option<OsString>,
    /// Require its own name, which is the default except for an image and with --only
    #[arg(long, conflicts_with = "expect_name")]
    check_names: bool,
    /// Accept any signed name, and so any file that the keys have signed
    #[arg(long, conflicts_with_all = ["expect_name", "check_names"])]
    any_name: bool,
    /// Count a retired key up to its last counter, to check an old release
    #[arg(long)]
    allow_retired: bool,
    /// Require this purpose
    #[arg(long, default_value = "file")]
    purpose: String,
    /// Require a counter of at least N
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_counter: u64,
    /// Require the counter in this file, if it exists, and raise it after a success
    #[arg(long, value_name = "F")]
    counter_file: Option<PathBuf>,
    /// Require K distinct trusted keys, or a trust file's threshold if that is higher
    #[arg(long, value_name = "K", default_value = "1")]
    threshold: NonZeroUsize,
    /// Require that it was signed at most this long ago, such as 30d, 12h or 3months
    #[arg(long, value_name = "AGE", value_parser = age)]
    max_age: Option<u64>,
    /// Judge ages and expiry as of this RFC 3339 time [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    at: Option<u64>,
}

/// The files of a verifier, opened.
pub(crate) struct Opened<'a> {
    pub(crate) trust: TrustStore,
    pub(crate) policy: Policy<'a>,
    rules: &'a Rules,
    min_counter: u64,
    counter_file: Option<CounterFile>,
}

impl TrustOptions {
    /// Checks the usage of a command that also reads `others`.
    pub(crate) fn checked<'a>(
        &'a self,
        others: impl IntoIterator<Item = &'a Input>,
    ) -> Outcome<Plan> {
        let purpose = Policy::new().purpose(&self.rules.purpose).validate();
        purpose.map_err(|rule| Failure::usage(rule, "change --purpose"))?;
        Ok(Plan::reading(self.keys.iter().chain(others).chain(self.passphrase.file()))?)
    }

    pub(crate) fn open(
        &self,
        global: &Global,
        mut plan: Plan,
        frontend: &Frontend<'_>,
    ) -> Outcome<Opened<'_>> {
        let rules = &self.rules;
        let trust = TrustStore::open(&self.keys, global.insecure(), frontend)?;
        let open = |path| CounterFile::open(path, &mut plan, frontend);
        if rules.counter_file.is_some() {
            crate::signals::end_between_writes();
        }
        let counter_file = rules.counter_file.as_deref().map(open).transpose()?;
        let min_counter =
            rules.min_counter.max(counter_file.as_ref().map_or(0, CounterFile::minimum));

        let mut policy = Policy::new()
            .purpose(&rules.purpose)
            .min_counter(min_counter)
            .threshold(rules.threshold);
        policy =
            rules.expect_name.as_ref().map_or(policy, |name| policy.name(name.as_encoded_bytes()));
        policy = if rules.check_names { policy.own_name() } else { policy };
        policy = if rules.any_name { policy.any_name() } else { policy };
        policy = if rules.allow_retired { policy.allow_retired() } else { policy };
        policy = rules.max_age.map_or(policy, |age| policy.max_age(age));
        policy = rules.at.map_or(policy, |time| policy.at(time));
        trust.review(&policy, frontend);
        Ok(Opened { trust, policy, rules, min_counter, counter_file })
    }
}

impl Opened<'_> {
    pub(crate) fn wording(&self) -> Wording<'_> {
        Wording {
            trust: &self.trust,
            expected_name: self.rules.expect_name.as_deref(),
            purpose: &self.rules.purpose,
            min_counter: self.min_counter,
            max_age: self.rules.max_age,
            has_counter_file: self.counter_file.is_some(),
        }
    }

    pub(crate) fn has_counter_file(&self) -> bool {
        self.counter_file.is_some()
    }

    /// Checks counters against the counter file as it is now, if there is one.
    pub(crate) fn confirm(&self, agreed_counters: Vec<u64>, frontend: &Frontend<'_>) -> Outcome {
        let confirm = |file: &CounterFile| file.confirm(agreed_counters, frontend);
        Ok(self.counter_file.as_ref().map_or(Ok(()), confirm)?)
    }

    /// Raises the counter file, if there is one, after every file has passed.
    pub(crate) fn remember(
        &self,
        agreed_counters: impl IntoIterator<Item = u64>,
        frontend: &Frontend<'_>,
    ) -> Outcome {
        Ok(self
            .counter_file
            .as_ref()
            .map_or(Ok(()), |file| file.raise(agreed_counters, frontend))?)
    }
}
