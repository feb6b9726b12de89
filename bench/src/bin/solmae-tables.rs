//! `solmae-tables`: our version of the SOLMAE specification's Table 5, as Markdown.

use std::hint::black_box;

use petrel_base::cpu::Backend;
use petrel_bench::Suite;
use petrel_solmae::measure::Steps;
use petrel_solmae::{ParameterSet, SigningKey, Solmae512, Solmae1024, SysRng};

/// Each step, with the paper's microseconds at degrees 512 and 1024.
const STEPS: [(&str, [f64; 2]); 4] = [
    ("FFT", [4.62, 8.94]),
    // The paper times the two apart: 0.21 + 0.17, and 0.4 + 0.3.
    ("pointwise product and sum", [0.38, 0.7]),
    ("discrete Gaussian", [68.85, 139.07]),
    ("continuous Gaussian", [46.06, 89.99]),
];

fn register<P: ParameterSet, const D: usize>(suite: &mut Suite) {
    let key = &*Box::leak(Box::new(SigningKey::<P>::generate(&mut SysRng).expect("entropy")));
    let calls: [(fn(&mut _), _); 4] = [
        (Steps::fft, 1),
        (Steps::add_product, 1),
        (Steps::draw_integers, 1),
        (Steps::draw_noise_twice, 2),
    ];
    for ((name, _), (call, polynomials)) in STEPS.into_iter().zip(calls) {
        let mut steps = Steps::<D>::new(key).expect("the set's degree");
        suite.batch(&format!("{D}/{name}"), polynomials, move |_| call(black_box(&mut steps)));
    }
}

fn main() {
    let mut suite = Suite::new(Vec::new());
    register::<Solmae512, 512>(&mut suite);
    register::<Solmae1024, 1024>(&mut suite);
    let timings = suite.run();
    println!(
        "Times are in microseconds for one polynomial, on the {} back end. The paper's figures, from \
         another machine, are in brackets.",
        Backend::detect().name()
    );
    println!("\n### The steps of signing (Table 5)\n");
    println!("| step | solmae-512 | solmae-1024 |\n| --- | --- | --- |");
    for (name, published) in STEPS {
        let [small, large] =
            [(512, published[0]), (1024, published[1])].map(|(degree, published)| {
                let ours =
                    timings.get(&format!("{degree}/{name}")).expect("a registered benchmark");
                format!("{ours:.3} ({published})")
            });
        println!("| {name} | {small} | {large} |");
    }
}
