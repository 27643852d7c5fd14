//! Chromium without a window, driven through the pipes of its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::{CommandExt, Context, Result, bail, ensure};

/// A browser that hangs is ended after so long, which fails whatever waits for it.
const SECONDS: u32 = 300;
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe";
/// It reads the file descriptor 3 and writes 4, which only a shell can give it without `unsafe`.
const START: &str = r#"exec chromium "$@" 3<&0 4>&1 </dev/null >&2"#;

pub struct Browser {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Its profile and its log.
    folder: TempDir,
    session: Option<String>,
    sent: u64,
    has_loaded: bool,
}

impl Browser {
    pub fn start() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut command = xtask::process::limited("sh", SECONDS);
        command.args(["-c", START, "sh"]).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        // It has no sandbox for root, and does not start unless it is told to do without.
        if Command::new("id").arg("-u").stdout_text()?.trim_end() == "0" {
            command.arg("--no-sandbox");
        }
        let log = std::fs::File::create(folder.path().join("log"))?;
        let mut process =
            command.arg("about:blank").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn()?;
        let input = process.stdin.take().context("no pipe")?;
        let output = BufReader::new(process.stdout.take().context("no pipe")?);
        let mut browser = Self { process, input, output, folder, session: None, sent: 0, has_loaded: false };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = tab.context("cannot run `chromium`, which `cargo xtask test` installs")?;
        let session = browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}))?;
        browser.session = session["sessionId"].as_str().map(str::to_owned);
        browser.call("Page.enable", json!({}))?;
        browser.call("Runtime.enable", json!({}))?;
        Ok(browser)
    }

    /// The next message. An error in the page's script is one here too.
    fn receive(&mut self) -> Result<Value> {
        let mut bytes = Vec::new();
        self.output.read_until(0, &mut bytes)?;
        if bytes.pop() != Some(0) {
            bail!("the browser has ended:\n{}", std::fs::read_to_string(self.folder.path().join("log"))?);
        }
        let message: Value = serde_json::from_slice(&bytes)?;
        ensure!(message["method"] != "Runtime.exceptionThrown", "the page's script fails: {message}");
        self.has_loaded |= message["method"] == "Page.loadEventFired";
        Ok(message)
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.sent += 1;
        let mut request = json!({"id": self.sent, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = json!(session);
        }
        self.input.write_all(format!("{request}\0").as_bytes())?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.sent {
                ensure!(message["error"].is_null(), "{method}: {}", message["error"]);
                return Ok(message["result"].take());
            }
        }
    }

    /// The value of an expression, in which `$` and `$$` are the first and all elements of a selector.
    pub fn ask(&mut self, expression: &str) -> Result<Value> {
        let helpers = "(s => document.querySelector(s), s => [...document.querySelectorAll(s)])";
        let expression = format!("(async ($, $$) => ({expression})){helpers}");
        let asked = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", asked)?;
        ensure!(answer["exceptionDetails"].is_null(), "{expression}: {}", answer["exceptionDetails"]);
        Ok(answer["result"]["value"].take())
    }

    /// The text of an element, as it is shown.
    pub fn text(&mut self, selector: &str) -> Result<String> {
        Ok(self.ask(&format!("$({selector:?}).innerText"))?.as_str().context("no text")?.to_owned())
    }

    /// Waits for more frames than the page takes to scroll to a place.
    fn settle(&mut self) -> Result<()> {
        self.ask("(async () => { for (let i = 0; i < 6; i++) await new Promise(requestAnimationFrame); })()").map(drop)
    }

    fn load(&mut self, method: &str, parameters: Value) -> Result<()> {
        self.has_loaded = false;
        self.call(method, parameters)?;
        while !self.has_loaded {
            self.receive()?;
        }
        self.settle()
    }

    /// Loads a file afresh, as someone does who has been sent a link.
    pub fn open(&mut self, file: &Path, rest: &str) -> Result<()> {
        self.load("Page.navigate", json!({"url": "about:blank"}))?;
        self.load("Page.navigate", json!({"url": format!("file://{}{rest}", file.display())}))
    }

    pub fn reload(&mut self) -> Result<()> {
        self.load("Page.reload", json!({}))
    }

    pub fn back(&mut self) -> Result<()> {
        self.ask("new Promise(done => { addEventListener('popstate', () => done()); history.back(); })")?;
        self.settle()
    }

    pub fn resize(&mut self, width: u32, height: u32) -> Result<()> {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size)?;
        self.settle()
    }

    /// The middle of an element's first line, if that is in the window and under nothing else.
    pub fn point_at(&mut self, selector: &str) -> Result<Value> {
        self.ask(&format!(
            "(element => {{
                const box = element.getClientRects()[0];
                const point = box && {{ x: box.left + box.width / 2, y: box.top + Math.min(box.height / 2, 10) }};
                return point && element.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
            }})($({selector:?}))"
        ))
    }

    /// Scrolls to an element, and presses the mouse's button there.
    pub fn click(&mut self, selector: &str) -> Result<()> {
        if self.point_at(selector)?.is_null() {
            self.ask(&format!("$({selector:?}).scrollIntoView({{ block: 'center', inline: 'center' }})"))?;
            self.settle()?;
        }
        let point = self.point_at(selector)?;
        ensure!(!point.is_null(), "`{selector}` cannot be reached");
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point["x"], "y": point["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event)?;
        }
        self.settle()
    }

    /// Presses a key for each character. A tab, a carriage return and an escape are those keys.
    pub fn press(&mut self, keys: &str) -> Result<()> {
        for letter in keys.chars() {
            let typed = letter.to_string();
            let mut event = match letter {
                '\t' => json!({"key": "Tab", "windowsVirtualKeyCode": 9}),
                '\r' => json!({"key": "Enter", "windowsVirtualKeyCode": 13, "text": typed}),
                '\x1b' => json!({"key": "Escape", "windowsVirtualKeyCode": 27}),
                _ => json!({"key": typed, "text": typed}),
            };
            for kind in ["keyDown", "keyUp"] {
                event["type"] = json!(kind);
                self.call("Input.dispatchKeyEvent", event.clone())?;
            }
        }
        self.settle()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        _ = self.call("Browser.close", json!({}));
        _ = self.process.wait();
    }
}
