//! How well the code is scheduled, as another toolchain's disassembler shows it.

use anyhow::Result;

use super::code::{compare, object};
use super::run::{Bench, Contender, LLC_O2, TABLESMITH, level};
use super::table::noted;
use crate::process::CommandExt;

/// A figure of a platform's listings.
struct Measure {
    platform: &'static str,
    title: &'static str,
    rival: Contender<'static>,
    count: fn(&str) -> f64,
    show: fn(f64) -> String,
}

const MEASURES: [Measure; 2] = [
    Measure { platform: "hexagon", title: "Packets", rival: LLC_O2, count: packets, show: |count| count.to_string() },
    Measure {
        platform: "or1k",
        title: "Filled delay slots",
        rival: Contender::Gcc,
        count: filled_share,
        show: |share| format!("{:.1}%", 100.0 * share),
    },
];

/// Those of no-ops alone are padding, which is no work.
fn packets(listing: &str) -> f64 {
    let does_work = |packet: &&str| {
        let words = packet.lines().filter_map(|line| line.rsplit_once('\t'));
        words.map(|(_, text)| text.trim()).any(|text| text != "nop")
    };
    listing
        .split_inclusive('}')
        .filter(|packet| packet.ends_with('}'))
        .map(|packet| packet.trim_end_matches('}'))
        .filter(does_work)
        .count() as f64
}

fn filled_share(listing: &str) -> f64 {
    let mnemonics: Vec<_> = listing.lines().filter_map(|line| line.split('\t').nth(2)?.split(' ').next()).collect();
    let is_delayed = |mnemonic| ["l.j", "l.jal", "l.jr", "l.jalr", "l.bf", "l.bnf"].contains(&mnemonic);
    let slots: Vec<_> = mnemonics.windows(2).filter(|pair| is_delayed(pair[0])).map(|pair| pair[1]).collect();
    slots.iter().filter(|&&slot| slot != "l.nop").count() as f64 / slots.len() as f64
}

pub fn run(bench: &Bench) -> Result<()> {
    for platform in &bench.platforms {
        for measure in MEASURES.iter().filter(|measure| measure.platform == platform.name) {
            let contenders = bench.contenders(&[measure.rival, TABLESMITH]);
            let title = format!("{} for {}, at `{}`", measure.title, platform.name, level(platform));
            compare(bench, &title, &contenders, measure.show, |program| {
                let figure = |&contender| -> Result<f64> {
                    let object = object(bench, contender, program, platform)?;
                    Ok((measure.count)(&platform.disassembler().arg(object).stdout_text()?))
                };
                contenders.iter().map(figure).map(noted).collect()
            });
        }
    }
    Ok(())
}
