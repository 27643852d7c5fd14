//! The cost of running a command.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::run::Bench;
use crate::process::{cannot_start, command_line};

#[derive(Clone, Copy)]
pub struct Cost {
    /// Seconds of processor time, user and system. Unlike the clock, this hardly depends on what else is running.
    pub time: f64,
    /// Seconds on the clock.
    pub elapsed: f64,
    /// The peak of resident memory, in MiB.
    pub memory: f64,
}

impl Cost {
    pub fn least(self, other: Cost) -> Cost {
        Cost {
            time: self.time.min(other.time),
            elapsed: self.elapsed.min(other.elapsed),
            memory: self.memory.min(other.memory),
        }
    }
}

impl Bench<'_> {
    /// The least cost of each command. They take turns, so that a slow spell of the machine hits all alike.
    pub fn measure(&self, commands: &[Command]) -> Vec<Result<Cost>> {
        /// A command that has had so much time is not run again: noise is a small part of so long a run.
        const ENOUGH_SECONDS: f64 = 10.0;
        let mut best: Vec<_> = commands.iter().map(|command| self.measure_once(command)).collect();
        for round in 1..self.options.rounds.get() {
            for (command, best) in commands.iter().zip(&mut best) {
                if let Ok(so_far) = *best
                    && so_far.time * (round as f64) < ENOUGH_SECONDS
                {
                    *best = self.measure_once(command).map(|cost| cost.least(so_far));
                }
            }
        }
        best
    }

    /// The same, for two commands that must both succeed.
    pub fn measure_pair(&self, commands: [Command; 2]) -> Result<[Cost; 2]> {
        let costs = self.measure(&commands).into_iter().collect::<Result<Vec<_>>>()?;
        Ok([costs[0], costs[1]])
    }

    /// The cost of one run. Its folder and environment are this process's.
    pub fn measure_once(&self, command: &Command) -> Result<Cost> {
        // A child's peak memory starts at its parent's, so a small parent has to take that reading.
        let peak = self.file("peak");
        let messages = self.file("messages");
        let mut timed = Command::new("time");
        timed.args(["--format=%M", "--output"]).arg(&peak).arg(command.get_program()).args(command.get_args());
        timed.stdout(Stdio::null()).stderr(File::create(&messages)?);

        let start = Instant::now();
        let usage = timed.spawn().with_context(|| cannot_start(&timed))?.wait4()?;
        let elapsed = start.elapsed().as_secs_f64();
        ensure!(
            usage.status.success(),
            "{}: {}\n{}",
            usage.status,
            command_line(command),
            fs::read_to_string(messages)?
        );
        let memory = fs::read_to_string(peak)?.trim_end().parse::<f64>()? / 1024.0;
        Ok(Cost { time: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(), elapsed, memory })
    }
}

pub fn hardware() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo")?;
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": ")).map(|(_, name)| name);
    let cores = std::thread::available_parallelism()?;
    Ok(format!(
        "{}, {cores} cores. Times are processor time, unless a table says otherwise.",
        model.unwrap_or(std::env::consts::ARCH)
    ))
}
