//! `tablesmith sim` on whole programs: they do what they do under qemu or on the host, at both speeds, and a fault or
//! a way out of their folder ends as it should.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tablesmith::sim::{Cause, Options, Simulator, Streams};
use tablesmith::{TARGETS, Target};
use xtask::process::{BRIEF_SECONDS, expect_same, limited};
use xtask::programs::Program;
use xtask::{CommandExt, Compiler, Context, Outcome, Platform, Result, bail, ensure, root};

fn compiler() -> Compiler {
    Compiler::exactly(Path::new(env!("CARGO_BIN_EXE_tablesmith")))
}

/// What `guest.c` needs, in C. All but its start comes from the description's `Host`.
fn preamble(target: &Target) -> Result<String> {
    let host = target.tables.meanings.host.context("it has no `Host`")?;
    let start = match target.name() {
        "aarch64" => r"mov x0, sp\n b enter",
        "hexagon" => r"r0 = r29\n jump enter",
        "x86_64" => r"mov %rsp, %rdi\n call enter",
        "riscv64" => r"mv a0, sp\n call enter",
        other => bail!("this test has no start for `{other}`"),
    };
    let mut text = format!("__asm__(\".globl _start\\n_start: {start}\");\n");
    for call in host.calls {
        text +=
            &format!("#define CALL_{} {}\n", call.name.trim_end_matches("64").replace("mmap2", "mmap"), call.number);
    }
    let name = |reg| target.tables.register(reg).name;
    text += "static long host(long v0, long v1, long v2, long v3, long v4, long v5, long v6) {\n";
    for (index, &reg) in [host.number].iter().chain(host.arguments).enumerate() {
        text += &format!("register long r{index} __asm__(\"{}\") = v{index};\n", name(reg));
    }
    let inputs: Vec<_> = (0..=host.arguments.len()).map(|index| format!("\"r\"(r{index})")).collect();
    let clobbers: String = host.clobbers.iter().map(|&reg| format!(", \"{}\"", name(reg))).collect();
    text += &format!("register long result __asm__(\"{}\");\n", name(host.result));
    text += &format!(
        "__asm__ volatile({:?} : \"=r\"(result) : {} : \"memory\"{clobbers});\n",
        host.assembly,
        inputs.join(", ")
    );
    text += "return result; }\nstatic void set_thread_pointer(void *pointer) {\n";
    text += &match (host.set_thread_pointer, host.call("set_thread_pointer")) {
        (Some(template), _) => format!("__asm__ volatile({:?} :: \"r\"(pointer));", template.replace('$', "%")),
        (_, Some(call)) => format!("host({}, {}, (long)pointer, 0, 0, 0, 0);", call.number, call.leading[0]),
        _ => String::new(),
    };
    Ok(text + "}\n")
}

fn build_guest(target: &Target) -> Result<PathBuf> {
    let platform = Platform::named(target.name())?;
    let executable = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("guest-{}", target.name()));
    let source = executable.with_extension("c");
    fs::write(&source, preamble(target)? + &fs::read_to_string(root().join("tests/sim/guest.c"))?)?;
    let ir = platform.ir(&source, &["-O2", "-ffreestanding", "-fno-pic", "-ffp-contract=off"])?;
    let object = executable.with_extension("o");
    compiler().compile(platform, &ir, &["--relocation-model=static"], &object)?;
    Command::new("ld.lld-22").arg(&object).arg("-o").arg(&executable).run()?;
    Ok(executable)
}

/// `guest.c` for each target with a system. It needs pages, threads, and arithmetic without helpers.
///
/// `standalone.rs` and the torture tests run the bare targets' programs under `sim`.
fn guests() -> impl Iterator<Item = (&'static Target, &'static Path)> {
    fn hosted() -> impl Iterator<Item = &'static Target> {
        TARGETS.iter().copied().filter(|target| !Platform::named(target.name()).unwrap().is_bare())
    }
    static BUILT: LazyLock<Vec<PathBuf>> =
        LazyLock::new(|| hosted().map(|target| build_guest(target).unwrap()).collect());
    hosted().zip(BUILT.iter().map(PathBuf::as_path))
}

fn host_guest() -> &'static Path {
    guests().find(|guest| guest.0.is_host()).unwrap().1
}

fn sim(executable: &Path, flags: &[&str], arguments: &[&str]) -> Command {
    let mut command = compiler().command();
    command.arg("sim").args(flags).arg(executable).arg("--").args(arguments).stdin(Stdio::null());
    command
}

fn summary(outcome: &Outcome) -> String {
    format!("{}\n{}\n{}", outcome.status, outcome.stdout, outcome.stderr)
}

/// What a command does, which must be the same at both speeds.
fn at_both_speeds(command: impl Fn(&[&str]) -> Command) -> Result<Outcome> {
    let fast = command(&[]).outcome()?;
    expect_same(&summary(&fast), &summary(&command(&["--evaluate"]).outcome()?)).context(fast.command.clone())?;
    Ok(fast)
}

#[test]
fn programs_do_what_they_do_under_linux() -> Result<()> {
    for (target, guest) in guests() {
        for (arguments, status) in [(&["compute", "two words", ""][..], 42), (&["self-changing"], 0)] {
            let fed = |mut command: Command| {
                command.stdin(File::open(root().join("rustfmt.toml")).unwrap());
                command
            };
            let theirs =
                fed(Platform::named(target.name())?.command(guest, BRIEF_SECONDS)).args(arguments).outcome()?;
            ensure!(theirs.status.code() == Some(status), "{}: {}", theirs.command, summary(&theirs));
            let ours = at_both_speeds(|flags| fed(sim(guest, flags, arguments)))?;
            expect_same(&summary(&ours), &summary(&theirs)).context(target.name())?;
        }
    }
    Ok(())
}

/// With the C library that GCC has compiled. The evaluator would take too long on all of Lua's scripts.
#[test]
fn real_programs_print_what_clangs_builds_print() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let scripts = root().join("tests/programs/lua");
    let is_script = |argument: &&OsStr| Path::new(argument).starts_with(&scripts);
    for (name, program) in [("riscv64", Program::Zlib), ("aarch64", Program::Lua)] {
        let platform = Platform::named(name)?;
        let executable = scratch.path().join(name);
        let object = compiler().object(platform, &program.ir(platform, &["-O2"])?, &executable.with_extension("o"))?;
        platform.link(&[object], &[], &executable)?;
        let command = |flags: &[&str]| {
            let mut command = sim(&executable, &[flags, &["--dir", scripts.to_str().unwrap()]].concat(), &["1"]);
            command.args(program.command(platform, &executable, 1).unwrap().get_args().filter(is_script));
            command
        };
        let outcome = if program == Program::Lua { command(&[]).outcome()? } else { at_both_speeds(command)? };
        expect_same(&outcome.success()?, &program.expected_output(1)?)?;
    }
    Ok(())
}

#[test]
fn a_fault_names_the_address_the_instruction_and_the_function() -> Result<()> {
    for (_, guest) in guests() {
        let listing = Command::new("llvm-objdump-22").arg("-d").arg(guest).stdout_text()?;
        for (mode, verb) in [("write", "writes"), ("read", "reads")] {
            let outcome = at_both_speeds(|flags| sim(guest, flags, &[mode]))?;
            let message = &outcome.stderr;
            let (cause, place) = message.split_once("\n --> 0x").context(message.clone())?;
            let (address, rest) = place.split_once(&format!(" <over{mode}+0x")).context(message.clone())?;
            ensure!(outcome.status.code() == Some(1), "{message}");
            ensure!(cause.contains(&format!("the program {verb} at 0x")) && cause.contains("000, where"), "{message}");
            let listed = listing.lines().find(|line| line.trim_start().starts_with(&format!("{address}:")));
            let word = rest.split(">: ").nth(1).and_then(|text| text.split([' ', '(']).find(|word| word.len() > 1));
            ensure!(listed.zip(word).is_some_and(|(line, word)| line.contains(word)), "{message}{listed:?}");
        }
        let message = at_both_speeds(|flags| sim(guest, flags, &["jump"]))?.stderr;
        ensure!(message.contains("an address that has no code"), "{message}");
    }
    Ok(())
}

/// A library's user sees the same registers after so many instructions, and most of those were compiled.
#[test]
fn a_limit_stops_both_speeds_at_one_instruction() -> Result<()> {
    const SLICE: u64 = 50_021;
    for (target, guest) in guests() {
        let bytes = fs::read(guest)?;
        let [slow, fast] = [None, TARGETS.iter().copied().find(|target| target.is_host())].map(|host| {
            let mut options = Options::default();
            options.arguments = vec![b"guest".to_vec(), b"compute".to_vec()];
            options.max_instructions = Some(SLICE);
            options.host = host;
            let mut simulator = Simulator::new(&[target], &bytes, &options, Streams::default()).unwrap();
            let mut stops = Vec::new();
            for _ in 0..6 {
                assert_eq!(simulator.run().unwrap_err().cause, Cause::Limit(SLICE));
                let slots = simulator.slots().filter(|slot| slot.1 > 1).map(|slot| slot.2);
                stops.push((simulator.counter(), slots.collect::<Vec<_>>()));
                simulator.allow(SLICE);
            }
            (stops, simulator.evaluated())
        });
        ensure!(slow.0 == fast.0, "{} stops elsewhere", target.name());
        ensure!(slow.1 > 5 * fast.1, "{} has evaluated {} of {}", target.name(), fast.1, slow.1);
    }
    let message =
        at_both_speeds(|flags| sim(host_guest(), &[flags, &["--max-instructions=99999"]].concat(), &["loop"]))?;
    ensure!(message.stderr.contains("has not ended within 99999 instructions"), "{}", message.stderr);
    Ok(())
}

#[test]
fn a_trace_has_a_line_for_each_instruction_that_is_counted() -> Result<()> {
    for (_, guest) in guests() {
        let text = sim(guest, &["--trace", "--stats"], &["tree"]).outcome()?.stderr;
        let lines: Vec<_> = text.lines().filter(|line| line.starts_with("0x")).collect();
        let in_tree = lines.iter().filter(|line| line.contains(" <tree+")).count();
        let counted = |name: &str| -> Option<usize> {
            text.lines().find(|line| line.ends_with(name))?.split_whitespace().next()?.parse().ok()
        };
        // A bundle has one line, and its members are counted.
        let width = if lines[0].contains(": { ") { 4 } else { 1 };
        let fits = |name, lines: usize| counted(name).filter(|count| (lines..=width * lines).contains(count));
        let all = fits(" instructions", lines.len()).context(text.clone())?;
        ensure!(fits("%  tree", in_tree).is_some() && counted("%  exit") == Some(1), "{text}");
        ensure!(lines[0].contains(" <_start+0x0>: ") && lines[0].contains("=0xff"), "{text}");
        let enough = format!("--max-instructions={all}");
        ensure!(sim(guest, &[&enough], &["tree"]).outcome()?.stderr.is_empty(), "{enough} is too few");
    }
    Ok(())
}

#[test]
fn files_are_only_those_of_the_folder() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let given = scratch.path().join("given");
    let secret = scratch.path().join("secret");
    fs::create_dir_all(given.join("inner"))?;
    fs::write(&secret, "secret")?;
    fs::write(given.join("own"), "old text")?;
    symlink("..", given.join("up"))?;
    symlink(scratch.path(), given.join("top"))?;
    symlink("../secret", given.join("link"))?;
    let dir = format!("--dir={}", given.display());
    let run = |flags: &[&str], path: &str| sim(host_guest(), flags, &["files", path]).stdout_text();

    expect_same(&run(&[], given.join("own").to_str().unwrap())?, " 00000000\n")?;
    expect_same(&run(&[&dir], "inner/../own")?, "old text 00001111\n")?;
    expect_same(&run(&[&dir], given.join("own").to_str().unwrap())?, "new text 00001111\n")?;
    expect_same(&run(&[&dir], "inner/made")?, " 00000111\n")?;
    let absolute = [secret.clone(), given.join("../secret")].map(|path| path.display().to_string());
    for path in ["../secret", "inner/../../secret", "up/secret", "top/secret", "../made", &absolute[0], &absolute[1]] {
        expect_same(&run(&[&dir], path)?, " 00000000\n").context(path.to_owned())?;
    }
    // The link itself is in the folder, so it may be renamed.
    expect_same(&run(&[&dir], "link")?, " 00000011\n")?;
    ensure!(fs::read_to_string(secret)? == "secret" && fs::read_dir(scratch.path())?.count() == 2);
    Ok(())
}

#[test]
fn memory_is_limited() -> Result<()> {
    for (flags, is_refused) in [(&[][..], 0), (&["--max-memory=100"], 1)] {
        let outcome = sim(host_guest(), flags, &["map"]).outcome()?;
        ensure!(outcome.status.code() == Some(is_refused) && outcome.stderr.is_empty(), "{}", summary(&outcome));
    }
    Ok(())
}

#[test]
fn what_is_no_program_is_refused() -> Result<()> {
    let guest = host_guest();
    let other = guests().find(|guest| !guest.0.is_host()).context("there is one target")?.0.name();
    let cases = [
        (&*guest.with_extension("c"), &[][..], "it is no ELF file"),
        (&*guest.with_extension("o"), &[], "it is no executable; link it first"),
        (Path::new(env!("CARGO_BIN_EXE_tablesmith")), &[], "it needs a dynamic loader"),
        (guest, &["--target", other], "which is none of"),
        (guest, &["--max-memory=1"], "past the limit of memory"),
        (guest, &["--ram=0xfffff000:0x2000"], "does not end below"),
        (guest, &["--dir=missing"], "the folder `missing` cannot be opened"),
    ];
    for (file, flags, message) in cases {
        let outcome = sim(file, flags, &[]).outcome()?;
        ensure!(outcome.status.code() == Some(1) && outcome.stderr.contains(message), "{}", summary(&outcome));
    }
    Ok(())
}

/// What gdb prints for some commands, once it has reached the simulator.
fn debug(remote: &str, commands: &[&str]) -> Result<String> {
    let mut gdb = limited("gdb", BRIEF_SECONDS);
    gdb.args(["-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", &format!("target remote {remote}")]);
    gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg(host_guest()).stdout_text()
}

#[test]
fn gdb_controls_a_program_over_a_pipe() -> Result<()> {
    let remote = format!("| {} sim --gdb - {} -- tree", env!("CARGO_BIN_EXE_tablesmith"), host_guest().display());
    let argument = if cfg!(target_arch = "x86_64") { "$rdi" } else { "$x0" };
    let show = format!("print {argument}");
    // `tree(1)` is 1.
    let change = format!("set {argument} = 1");
    let commands = ["break *tree", "continue", &show, &change, "stepi", "info symbol $pc", "delete", "continue"];
    let text = debug(&remote, &commands)?;
    ensure!(
        ["Breakpoint 1, ", "$1 = 5", "tree + ", "exited with code 01"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    Ok(())
}

#[test]
fn gdb_sees_a_fault_over_a_port() -> Result<()> {
    let mut server = sim(host_guest(), &["--gdb", "0"], &["write"]).stderr(Stdio::piped()).spawn()?;
    let mut messages = BufReader::new(server.stderr.take().unwrap()).lines();
    let first = messages.next().context("it says nothing")??;
    let address = first.strip_prefix("waiting for gdb at ").filter(|address| address.starts_with("127.0.0.1:"));
    let commands = ["continue", "set *(char *)$sp = 77", "print (int)*(char *)$sp", "detach"];
    let text = debug(address.context(first.clone())?, &commands)?;
    ensure!(["SIGSEGV", "in overwrite", "$1 = 77"].iter().all(|part| text.contains(part)), "{text}");
    ensure!(
        server.wait()?.code() == Some(1) && messages.next().context("no fault")??.contains("the program writes at")
    );
    Ok(())
}
