//! Each parameter set, as lattice problems. A new set is one line in [`rows`]; then paste the new
//! table into docs/schemes/estimates.md.
//!
//! TACHYON's forgery has N equations, μN unknowns and the bound ξ, or 2ξ for a second signature on
//! a signed message. Its key recovery finds one secret vector, with (μ − 1)N unknowns and N
//! samples. Its challenge has log2(t^k / k!) bits. SOLMAE's forgery takes the norm bound that the
//! verifier enforces.

use petrel_k2sn::measure as ksn;
use petrel_solmae::{Solmae512, Solmae1024};
use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{TachyonL1, TachyonL3, TachyonL5};

use crate::{Cost, Lwe, Ntru, Sis};

/// The estimates for every set.
pub fn rows() -> Vec<Row> {
    use Level::{Five, One, Three};
    use Status::{Insecure, Research};
    vec![
        ML_DSA_44.row(One),
        ML_DSA_65.row(Three),
        ML_DSA_87.row(Five),
        solmae::<Solmae512>(One),
        solmae::<Solmae1024>(Five),
        tachyon::<TachyonL1>(One, Research),
        tachyon::<TachyonL3>(Three, Research),
        tachyon::<TachyonL5>(Five, Research),
        tachyon::<TachyonPaper128>(One, Insecure),
        tachyon::<TachyonPaper192>(Three, Insecure),
        tachyon::<TachyonPaper256>(Five, Insecure),
        ksn(),
    ]
}

/// The NIST level that a set aims at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// 128 bits. ML-DSA-44, at level 2, is held to this.
    One,
    /// 192 bits.
    Three,
    /// 256 bits.
    Five,
}

impl Level {
    /// The least block size that we accept, a little under that of ML-DSA at this level.
    pub fn least_block_size(self) -> usize {
        match self {
            Self::One => 400,
            Self::Three => 620,
            Self::Five => 850,
        }
    }
}

/// How Petrel labels a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Published by a standards body.
    Standard,
    /// Meets its level by our estimate, and is no standard.
    Research,
    /// Not to be trusted.
    Insecure,
}

/// The estimates for one set. A cost is absent where the attack is not modelled for the scheme.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The name of the set.
    pub name: &'static str,
    /// What it aims at.
    pub level: Level,
    /// Its label.
    pub status: Status,
    /// Signing a new message.
    pub forgery: Cost,
    /// Finding another signature on a signed message.
    pub second_signature: Option<Cost>,
    /// Finding the secret.
    pub key_recovery: Option<Cost>,
    /// The same, given as many bits of the secret as the attack has bits of cost.
    pub with_guessing: Option<Cost>,
    /// −log2 of the likeliest challenge's probability.
    pub challenge_bits: Option<f64>,
}

impl Row {
    fn new(name: &'static str, level: Level, status: Status, forgery: Cost) -> Self {
        Self {
            name,
            level,
            status,
            forgery,
            second_signature: None,
            key_recovery: None,
            with_guessing: None,
            challenge_bits: None,
        }
    }

    fn with_key(self, key: Lwe) -> Self {
        let with_guessing = Some(key.cost_with_guessing());
        Self { key_recovery: Some(key.cost()), with_guessing, ..self }
    }

    /// Whether the set is marked insecure, or else resists forgery and key recovery at its level.
    pub fn earns_its_status(&self) -> bool {
        let enough = |cost: Cost| cost.block_size >= self.level.least_block_size();
        self.status == Status::Insecure
            || (enough(self.forgery) && self.key_recovery.is_some_and(enough))
    }
}

fn tachyon<P: petrel_tachyon::ParameterSet>(level: Level, status: Status) -> Row {
    let set = P::PARAMETERS;
    let (modulus, equations, unknowns) = (set.modulus(), set.degree(), set.rank() * set.degree());
    let short_solution = |bound| Sis { modulus, equations, unknowns, bound }.cost();
    // Dividing an entry by one polynomial of A makes that polynomial's secret the error.
    let key = Lwe { modulus, unknowns: unknowns - equations, samples: equations, values: 2 };
    let challenge_bits = (1..=set.weight()).map(|i| (set.entries() as f64 / i as f64).log2()).sum();
    Row {
        second_signature: Some(short_solution(2 * set.mask_bound())),
        challenge_bits: Some(challenge_bits),
        ..Row::new(P::NAME, level, status, short_solution(set.mask_bound())).with_key(key)
    }
}

fn solmae<P: petrel_solmae::ParameterSet>(level: Level) -> Row {
    let lattice = Ntru { modulus: petrel_solmae::MODULUS, degree: P::DEGREE };
    // The squared length of (f, g) is the mean of its slots' energies, which lie within a factor
    // α² of q. It comes out somewhat above q, so this errs in the attacker's favour.
    let key_recovery = Some(lattice.key_recovery(lattice.modulus.into()));
    let forgery = lattice.forgery(P::NORM_BOUND as f64);
    Row { key_recovery, ..Row::new(P::NAME, level, Status::Research, forgery) }
}

/// The one-time key of K2SN-MSS. Its range from 0 is centred, which only moves the target.
fn ksn() -> Row {
    let problem = Sis {
        modulus: ksn::MODULUS,
        equations: ksn::EQUATIONS,
        unknowns: ksn::UNKNOWNS,
        bound: ksn::LARGEST_VALUE / 2,
    };
    Row::new("k2sn one-time key", Level::Five, Status::Insecure, problem.cost())
}

/// A set of FIPS 204, Table 1: the yardstick for the estimator itself.
struct MlDsa {
    name: &'static str,
    k: usize,
    l: usize,
    eta: u32,
    tau: u32,
    gamma1: u32,
    gamma2: u32,
}

const ML_DSA_Q: u32 = 8_380_417;
const ML_DSA_44: MlDsa =
    MlDsa { name: "ml-dsa-44", k: 4, l: 4, eta: 2, tau: 39, gamma1: 1 << 17, gamma2: 95_232 };
const ML_DSA_65: MlDsa =
    MlDsa { name: "ml-dsa-65", k: 6, l: 5, eta: 4, tau: 49, gamma1: 1 << 19, gamma2: 261_888 };
const ML_DSA_87: MlDsa =
    MlDsa { name: "ml-dsa-87", k: 8, l: 7, eta: 2, tau: 60, gamma1: 1 << 19, gamma2: 261_888 };

impl MlDsa {
    fn row(&self, level: Level) -> Row {
        let (modulus, equations, secret) = (ML_DSA_Q, 256 * self.k, 256 * self.l);
        let unknowns = equations + secret + 256;
        let short_solution = |bound| Sis { modulus, equations, unknowns, bound }.cost();
        // The public key drops 13 bits, which widens the bound by 2^12 for each term of a challenge.
        let forgery = short_solution(self.gamma1.max(2 * self.gamma2 + 1 + (self.tau << 12)));
        let second_signature = Some(short_solution((2 * self.gamma1).max(4 * self.gamma2 + 1)));
        let key = Lwe { modulus, unknowns: secret, samples: equations, values: 2 * self.eta + 1 };
        Row { second_signature, ..Row::new(self.name, level, Status::Standard, forgery) }
            .with_key(key)
    }
}
