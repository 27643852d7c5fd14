//! The page of `tablesmith report`, as its reader uses it in a browser.

mod browser;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use browser::Browser;
use expect_test::expect;
use serde_json::json;
use xtask::{CommandExt, Compiler, Result, root};

const DESCRIPTION: &str = include_str!("target.td");
/// What the test adds to its copy of the prelude.
const LIBRARY: &str = r#"
#ifndef TEST_LIBRARY
#define TEST_LIBRARY
multiclass TestTimesNine<RegisterClass all, Instruction plus, Instruction shift> {
  def "" : Macro<(outs all:$rd), (ins all:$rs), [Always<[(shift $rd, $rs, 3), (plus $rd, $rd, $rs)]>]> {
    let EarlyResult = 1;
  }
  def : Pat<(mul i64:$a, 9), (!cast<Instruction>(NAME) $a)>;
}
class TestTimesTwo<Instruction plus> : Pat<(mul i64:$a, 2), (plus $a, $a)>;
#endif
"#;

fn tablesmith(folder: &Path, line: &str) -> Command {
    let mut command = Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).command();
    command.current_dir(folder).args(line.split(' '));
    command
}

/// The file and the line of the description that has some text.
fn line_of(text: &str) -> String {
    format!("target.td:{}", 1 + DESCRIPTION.lines().position(|line| line.contains(text)).unwrap())
}

fn write_page(folder: &Path) -> Result<PathBuf> {
    fs::write(folder.join("target.td"), DESCRIPTION)?;
    fs::write(folder.join("tablesmith.td"), fs::read_to_string(root().join("gen/prelude/tablesmith.td"))? + LIBRARY)?;
    for (claim, status) in [("$a, 3)", 0), ("$a, 7)", 1)] {
        let line = format!("prove target.td --timeout 120 --verdicts kept --only {}:", line_of(claim));
        assert_eq!(tablesmith(folder, &line).output()?.status.code(), Some(status), "{line}");
    }
    tablesmith(folder, "report target.td --verdicts kept -o page.html").run()?;
    Ok(folder.join("page.html"))
}

/// The entry that the address names is open and in view. This is its text.
fn current_entry(browser: &mut Browser) -> Result<String> {
    assert_eq!(
        browser.ask("$$('details.current[open]').map(entry => '#' + entry.id == location.hash)")?,
        json!([true])
    );
    assert!(!browser.point_at(".current > summary")?.is_null(), "{} is not in view", browser.ask("location.hash")?);
    browser.text(".current")
}

fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "not all of {parts:?} are in:\n{text}");
}

fn a_cell_leads_to_its_line_and_its_rust(browser: &mut Browser) -> Result<()> {
    let cell = "#operation-bitreverse .pattern a";
    browser.click("nav a[href='#operations']")?;
    browser.click(cell)?;
    let parts = [&line_of("Pat<(bitreverse"), "def : Pat<(bitreverse i64:$a), (MIRROR $a, ZERO)>;", "Inst(op::MIRROR"];
    assert_has(&current_entry(browser)?, &parts);
    browser.back()?;
    assert!(!browser.point_at(cell)?.is_null(), "the back button has lost the cell");
    browser.click("#operation-sin .library a")?;
    assert_has(&current_entry(browser)?, &["LibraryCall<", "op: Op::Sin,"]);
    let without_rust = "$$('.grid td a').map(cell => cell.hash).filter(hash =>
        !/\\.td:\\d+.*pub static/s.test(document.getElementById(hash.slice(1)).textContent))";
    assert_eq!(browser.ask(without_rust)?, json!([]));
    Ok(())
}

fn links_outlast_a_search_and_a_reload(browser: &mut Browser, page: &Path) -> Result<()> {
    browser.click("#search")?;
    browser.press("mirror rs2 ^")?;
    assert_eq!(browser.text("#found")?, "1 found.");
    // What this leads to has none of those words.
    browser.click("#instruction-MIRROR a[href='#class-GPR']")?;
    assert!(!browser.point_at("#class-GPR th")?.is_null());
    browser.back()?;
    assert_eq!(browser.ask("[$('#search').value, $('#found').innerText]")?, json!(["mirror rs2 ^", "1 found."]));
    browser.reload()?;
    browser.click("#instruction-MIRROR .own")?;
    let entry = current_entry(browser)?;
    assert_has(&entry, &["mirror rd, rs1, rs2", "rd = bitreverse(rs1) ^ rs2", "0001011"]);
    browser.open(page, "?search=nothing-has-this#instruction-MIRROR")?;
    assert_eq!(current_entry(browser)?, entry);
    Ok(())
}

fn the_keyboard_is_enough(browser: &mut Browser) -> Result<()> {
    browser.press("/sraw >>s\r\t\r")?;
    assert_eq!(browser.ask("location.hash")?, "#instruction-SRAW");
    assert_has(&current_entry(browser)?, &["rd = sext(i32(rs1 >>s (rs2 & 31)))"]);
    browser.press("\r")?;
    assert_eq!(browser.ask("$('.current').open")?, false);
    browser.press("/zzz")?;
    assert_eq!(browser.text("#found")?, "Nothing matches.");
    browser.press("\x1b")?;
    assert_eq!(browser.ask("[$('#search').value, $$('.item[hidden]').length]")?, json!(["", 0]));
    Ok(())
}

fn the_theme_is_kept(browser: &mut Browser) -> Result<()> {
    let paper = "getComputedStyle(document.body).backgroundColor";
    let first = browser.ask(paper)?;
    browser.click("#theme")?;
    let second = browser.ask(paper)?;
    assert_ne!(first, second);
    browser.reload()?;
    assert_eq!(browser.ask(paper)?, second);
    Ok(())
}

fn the_map_has_used_and_free_values(browser: &mut Browser) -> Result<()> {
    browser.click("nav a[href='#opcodes']")?;
    browser.click("#opcodes-table td[title='11'] a")?;
    assert_has(&current_entry(browser)?, &["bits 1:0 = 11 › bits 6:2"]);
    assert_eq!(browser.text(".current td[title='01010']")?, "free");
    browser.click(".current td[title='00010'] a")?;
    let cells = browser.ask("$$('.current td').map(cell => cell.title + ' ' + cell.innerText).join(', ')")?;
    assert_eq!(cells, "000 free, 001 mirror, 010 free, 011 free, 100 free, 101 free, 110 free, 111 odd");
    Ok(())
}

fn the_library_shows_what_it_made(browser: &mut Browser) -> Result<()> {
    browser.click("nav a[href='#library']")?;
    assert_has(&browser.text("#library-TestTimesTwo summary")?, &["1 pattern", &line_of("TestTimesTwo")]);
    browser.click("#library-TestTimesNine summary")?;
    let line = line_of("defm NINE");
    assert_has(&browser.text("#library-TestTimesNine")?, &["1 macro, 1 pattern", &line, "SLLI; ADD"]);
    browser.click("#library-TestTimesNine a[href^='#pattern']")?;
    let place = format!("{line}, by TestTimesNine");
    assert_has(&current_entry(browser)?, &[&place, "defm NINE : TestTimesNine<GPR, ADD, SLLI>;", "Inst(op::NINE"]);
    Ok(())
}

fn only_what_is_proved_is_called_so(browser: &mut Browser) -> Result<()> {
    let verdict =
        |line| format!("$$('#proofs tr').find(row => row.lastChild.textContent == '{line}').cells[1].textContent");
    let verdicts = ["$a, 3)", "$a, 5)", "$a, 7)"].map(line_of).map(verdict).join(", ");
    browser.click("nav a[href='#proofs']")?;
    assert_eq!(browser.ask(&format!("[{verdicts}]"))?, json!(["proved", "only tried", "refuted"]));
    Ok(())
}

/// Opens every entry of every section, without drawing any.
fn unfold_all(browser: &mut Browser) -> Result<()> {
    browser.ask("[$$('section').forEach(unfold), $$('details').forEach(unfold)]").map(drop)
}

fn meanings_read_as_a_manuals_do(browser: &mut Browser) -> Result<()> {
    let names = json!(["ADD", "SRLI", "LB", "SW", "BLTU", "DIVU", "JALR", "FSUB_D"]);
    let meanings =
        browser.ask(&format!("{names}.map(name => $(`#instruction-${{name}} pre`).textContent).join('\\n')"))?;
    expect![[r#"
        rd = rs1 + rs2
        rd = rs1 >>u imm
        rd = sext(mem8[base + offset])
        mem32[base + offset] = rs2
        if rs1 <u rs2 then
            PC = target
        rd = rs2 == 0 ? -1 : rs1 /u rs2
        ra = NEXT
        PC = rs1 & ~1
        let value = fsub(f64(rs1), f64(rs2), FRM)
        if FRM >u 4 then
            trap
        rd = value
        FFLAGS = FFLAGS | exceptions(value)"#]]
    .assert_eq(meanings.as_str().unwrap_or_default());
    Ok(())
}

fn text_stays_text_and_links_lead_somewhere(browser: &mut Browser) -> Result<()> {
    let odd = browser.ask("$('[id^=instruction-ODD]').textContent")?;
    let parts = ["ODD\"</script><img src=x>&amp;", "odd </noscript><img src=x>&lt;", "\"odd\" & <b>bold</b> </script>"];
    assert_has(odd.as_str().unwrap_or_default(), &parts);
    assert_eq!(browser.ask("[$$('img, noscript').length, $$('script').length]")?, json!([0, 1]));
    assert_eq!(browser.ask("performance.getEntriesByType('resource').length")?, 0);
    let dead = "$$('a').map(link => link.getAttribute('href')).filter(href => !document.getElementById(href.slice(1)))";
    assert_eq!(browser.ask(dead)?, json!([]));
    assert_eq!(browser.ask("$$('[id]').length - new Set($$('[id]').map(each => each.id)).size")?, 0);
    Ok(())
}

fn a_narrow_window_scrolls_only_downwards(browser: &mut Browser) -> Result<()> {
    browser.resize(360, 640)?;
    // A sample of each section's entries is enough, and keeps the layout quick.
    browser.ask("$$('details').forEach((entry, index) => entry.open ||= index % 16 == 0)")?;
    let links = browser.ask("$$('nav a').map(link => link.hash)")?;
    for link in links.as_array().into_iter().flatten() {
        browser.click(&format!("nav a[href={link}]"))?;
        let widths = "[location.hash, document.documentElement.scrollWidth - document.documentElement.clientWidth]";
        assert_eq!(browser.ask(widths)?, json!([link, 0]));
    }
    browser.click("nav a[href='#operations']")?;
    browser.click("#operation-bitreverse .pattern a")?;
    current_entry(browser)?;
    assert!(!browser.point_at("#search")?.is_null() && !browser.point_at("#theme")?.is_null());
    Ok(())
}

/// One test, since the page and the browser take longer to start than to use.
#[test]
fn the_page_serves_as_a_manual() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let browser = &mut Browser::start()?;
    let page = write_page(folder.path())?;
    browser.resize(1200, 800)?;
    browser.open(&page, "")?;
    a_cell_leads_to_its_line_and_its_rust(browser)?;
    links_outlast_a_search_and_a_reload(browser, &page)?;
    the_keyboard_is_enough(browser)?;
    the_theme_is_kept(browser)?;
    the_map_has_used_and_free_values(browser)?;
    the_library_shows_what_it_made(browser)?;
    only_what_is_proved_is_called_so(browser)?;
    a_narrow_window_scrolls_only_downwards(browser)?;
    unfold_all(browser)?;
    meanings_read_as_a_manuals_do(browser)?;
    text_stays_text_and_links_lead_somewhere(browser)
}

#[test]
fn a_missing_folder_of_verdicts_is_refused() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let output = tablesmith(folder.path(), "report target.td --verdicts absent -o page.html").output()?;
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8(output.stderr)?, &["cannot read the verdicts in `absent`"]);
    Ok(())
}
