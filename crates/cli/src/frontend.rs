//! The library's observer: prompts, progress bars and warnings.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use petrel_sig::files::Input;
use petrel_sig::{LockedKey, Notice, Observer, PassphraseAnswer, Quorum, Task, UnlockedKey};

use crate::failure::Outcome;
use crate::options::Global;
use crate::passphrase::{Attempts, Existing};
use crate::{console, hints, quorum};

/// Smaller files get no progress bar, since they are hashed before one could be read.
const LARGE_FILE_BYTES: u64 = 64 << 20;

pub(crate) struct Frontend<'a> {
    global: &'a Global,
    passphrase: Option<&'a Existing>,
    attempts: Mutex<Attempts>,
    /// Whether hashing gets a progress bar. It does not when several files are hashed at once.
    shows_hashing: bool,
    bar: Mutex<Option<ProgressBar>>,
    /// Who has signed each output, until that is reported.
    quorums: Mutex<BTreeMap<PathBuf, Quorum>>,
}

impl<'a> Frontend<'a> {
    /// For a command that opens no secret key.
    pub(crate) fn new(global: &'a Global) -> Self {
        let (attempts, bar, quorums) = Default::default();
        Self { global, passphrase: None, attempts, shows_hashing: true, bar, quorums }
    }

    pub(crate) fn with_passphrase(global: &'a Global, passphrase: &'a Existing) -> Self {
        Self { passphrase: Some(passphrase), ..Self::new(global) }
    }

    pub(crate) fn for_files(self, count: usize) -> Self {
        Self { shows_hashing: count == 1, ..self }
    }

    /// If `output` was signed under a trust file, an indented line on who is still needed.
    pub(crate) fn quorum_of(&self, output: &Path) -> String {
        let quorum = self.quorums.lock().unwrap_or_else(PoisonError::into_inner).remove(output);
        quorum.map_or(String::new(), |it| format!("\n  {}", quorum::sentence(&it)))
    }

    /// Reads and decrypts a secret key.
    pub(crate) fn unlock(&self, key: &Input) -> Outcome<UnlockedKey> {
        Ok(LockedKey::open(key, self)?.unlock(self.global.insecure(), self)?)
    }
}

impl Observer for Frontend<'_> {
    fn passphrase(&self, key: &Path, failures: u32) -> PassphraseAnswer {
        let mut attempts = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        if failures == 0 {
            *attempts = Attempts::default();
        }
        Ok(self.passphrase.map(|source| source.next(key, &mut attempts)).transpose()?)
    }

    fn answer(&self, key: &Path, question: &str, earlier: u32) -> PassphraseAnswer {
        // The two signers of a hybrid take turns at the terminal.
        let _turn = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(self.passphrase.map(|source| source.answer(key, question, earlier)).transpose()?)
    }

    fn progress(&self, task: Task, done: u64, total: u64) {
        let template = match task {
            _ if self.global.quiet => return,
            Task::BuildingTree => "building the tree {wide_bar} {percent}%, {eta} left",
            Task::Hashing if self.shows_hashing && total >= LARGE_FILE_BYTES => {
                "hashing {wide_bar} {bytes}/{total_bytes}"
            }
            _ => return,
        };
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if bar.is_none() && io::stderr().is_terminal() && console::check_random_source().is_ok() {
            let style =
                ProgressStyle::with_template(template).expect("the template is well formed");
            *bar = Some(ProgressBar::new(total).with_style(style));
        }
        bar.iter().for_each(|bar| bar.set_position(done));
        // A bar is gone from the screen once it is dropped.
        bar.take_if(|_| done >= total);
    }

    fn signed(&self, output: &Path, quorum: Quorum) {
        self.quorums.lock().unwrap_or_else(PoisonError::into_inner).insert(output.into(), quorum);
    }

    fn notice(&self, notice: Notice<'_>) {
        console::warn(format_args!("{notice}{}", hints::for_notice(notice)));
    }
}
