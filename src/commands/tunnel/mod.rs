//! `browser-mcp tunnel`: a `--launch --http` server on a Linux host, reached through an SSH forward.
//!
//! One OpenSSH master connection holds the forward, and its control socket is the only local state.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use ext_core::{Error, Kind, Result};
use relay::bridge::folder::{create_private_dir, write_private};
use relay::config::Config;
use relay::shell_word;

use crate::cli::Options;
use crate::print;
use crate::serve::http::{DEFAULT_PORT, PATH};

const START_TIME: Duration = Duration::from_secs(40);
const PROBE_TIME: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Arguments {
    action: Action,
    /// The host, as ssh takes it.
    #[arg(long, value_name = "USER@HOST")]
    ssh: String,
    /// An ssh configuration file to use in place of ~/.ssh/config.
    #[arg(long, value_name = "FILE")]
    ssh_config: Option<PathBuf>,
    /// The server's port on the host.
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT)]
    remote_port: u16,
    /// The name or path of browser-mcp on the host.
    #[arg(long, value_name = "PATH", default_value = "browser-mcp")]
    remote_program: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Connect afresh, and start the host's server unless it runs.
    Start,
    /// Start only if the server does not answer.
    Ensure,
    /// Fail unless the server answers.
    Check,
    /// End the host's server and the connection.
    Stop,
    /// Show the host's Chrome to one VNC viewer, for logging in.
    Vnc,
}

struct Tunnel<'a> {
    arguments: &'a Arguments,
    port: u16,
    folder: PathBuf,
    flags: Vec<String>,
}

pub fn run(config: &Config, options: &Options, port: u16, arguments: &Arguments) -> Result<()> {
    let tunnel =
        Tunnel { arguments, port, folder: config.data_dir.join("tunnels"), flags: options.tool_flags() };
    create_private_dir(&tunnel.folder).map_err(Error::internal)?;
    match arguments.action {
        Action::Start => tunnel.start()?,
        Action::Ensure => tunnel.check().or_else(|_| tunnel.start())?,
        Action::Check => tunnel.check()?,
        Action::Stop => return tunnel.stop(),
        Action::Vnc => return tunnel.vnc(),
    }
    let token_file = tunnel.file("token");
    print(&format!(
        "MCP is at http://127.0.0.1:{port}{PATH}\nIts bearer token is in {}",
        token_file.display()
    ))
}

impl Tunnel<'_> {
    fn start(&self) -> Result<()> {
        self.disconnect();
        self.connect()?;
        self.serve().inspect_err(|_| self.disconnect())
    }

    fn serve(&self) -> Result<()> {
        self.forward(self.port, self.arguments.remote_port)?;
        // A login script on the host may print lines of its own first.
        let token = self.on_host("serve")?.lines().last().unwrap_or_default().to_owned();
        write_private(&self.file("token"), token.as_bytes()).map_err(Error::internal)?;
        let began = Instant::now();
        while let Err(error) = self.check() {
            if began.elapsed() > START_TIME {
                let log = self.on_host("log").unwrap_or_default();
                let hint = "Correct that on the host, or choose another --remote-port.";
                return Err(Error::new(Kind::Network, format!("{error}. Its log ends: {log}"), hint));
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let down = |cause: &str| {
            Err(Error::new(
                Kind::NotConnected,
                cause,
                "Run `browser-mcp tunnel ensure` with the same options.",
            ))
        };
        // Without our forward, the port may be another program's, which must not get the token.
        if !self.is_connected() {
            return down(&format!("no tunnel to {} is open on port {}", self.arguments.ssh, self.port));
        }
        match self.probe().unwrap_or_default().split(' ').nth(1) {
            // Only a request with the right token gets as far as having its method refused.
            Some("405") => Ok(()),
            Some("401") => down("the host's server refuses the token"),
            _ => down("the host's server does not answer"),
        }
    }

    /// The status line of the answer to a request that changes nothing.
    fn probe(&self) -> io::Result<String> {
        let token = std::fs::read_to_string(self.file("token"))?;
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        stream.set_read_timeout(Some(PROBE_TIME))?;
        write!(
            stream,
            "OPTIONS {PATH} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n\r\n"
        )?;
        BufReader::new(stream).lines().next().unwrap_or(Ok(String::new()))
    }

    fn stop(&self) -> Result<()> {
        let stopped = self.on_host("stop");
        self.disconnect();
        drop(std::fs::remove_file(self.file("token")));
        stopped.and_then(|_| print("The tunnel is closed."))
    }

    fn vnc(&self) -> Result<()> {
        self.check()?;
        let answer = self.on_host("vnc")?;
        let field = |name| answer.lines().find_map(|line| line.strip_prefix(name));
        let (password, remote_port) = field("PASSWORD=")
            .zip(field("PORT=").and_then(|port| port.parse().ok()))
            .ok_or_else(|| Error::internal("x11vnc named no port"))?;
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        let port = free.map_err(Error::internal)?.port();
        self.forward(port, remote_port)?;
        print(&format!("Within five minutes, open vnc://127.0.0.1:{port} with the password {password}"))
    }

    fn file(&self, kind: &str) -> PathBuf {
        // A socket's whole path must fit into about 100 bytes.
        let host = self.arguments.ssh.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.folder.join(format!("{}-{host:.24}.{kind}", self.port))
    }

    fn ssh(&self, options: &[&str]) -> Command {
        let mut ssh = Command::new("ssh");
        ssh.args(self.arguments.ssh_config.iter().flat_map(|file| ["-F".as_ref(), file.as_os_str()]));
        ssh.arg("-S").arg(self.file("ssh").to_string_lossy().replace('%', "%%"));
        ssh.args(["-o", "ConnectTimeout=15"]).args(options).args(["--", &self.arguments.ssh]);
        ssh
    }

    fn connect(&self) -> Result<()> {
        // The master stays in the background, where it must hold none of our pipes open.
        let log = self.file("log");
        let mut master =
            self.ssh(&["-M", "-f", "-N", "-o", "ServerAliveInterval=15", "-o", "ControlPersist=no"]);
        master
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log).map_err(Error::internal)?);
        if master.status().map_err(no_ssh)?.success() {
            return Ok(());
        }
        let hint = format!("Check that `ssh {}` works.", self.arguments.ssh);
        Err(failed(&std::fs::read(log).unwrap_or_default(), hint))
    }

    fn is_connected(&self) -> bool {
        self.ssh(&["-O", "check"]).output().is_ok_and(|output| output.status.success())
    }

    fn disconnect(&self) {
        // Cancelling frees the port at once, while the master takes a moment to exit.
        drop(self.ssh(&["-O", "cancel", "-L", &route(self.port, self.arguments.remote_port)]).output());
        drop(self.ssh(&["-O", "exit"]).output());
        let began = Instant::now();
        while self.is_connected() && began.elapsed() < PROBE_TIME {}
        // A master that was killed leaves its socket, and a new one would not take its place.
        drop(std::fs::remove_file(self.file("ssh")));
    }

    fn forward(&self, port: u16, remote_port: u16) -> Result<()> {
        let output =
            self.ssh(&["-O", "forward", "-L", &route(port, remote_port)]).output().map_err(no_ssh)?;
        let hint = format!("Port {port} may be taken here. Choose another with --port.");
        output.status.success().then_some(()).ok_or_else(|| failed(&output.stderr, hint))
    }

    /// Runs an action of `host.sh`, and returns what it prints.
    fn on_host(&self, action: &str) -> Result<String> {
        let port = self.arguments.remote_port.to_string();
        let words = ["sh", "-s", "--", action, &port, &self.arguments.remote_program];
        let mut ssh = self.ssh(&["-T"]);
        ssh.args(words.into_iter().chain(self.flags.iter().map(String::as_str)).map(shell_word));
        let mut child = ssh
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(no_ssh)?;
        // If ssh has quit already, its status says why.
        drop(child.stdin.take().map(|mut script| script.write_all(include_bytes!("host.sh"))));
        let output = child.wait_with_output().map_err(Error::internal)?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).trim().into()),
            false => Err(failed(&output.stderr, "Correct that, and run this again.".into())),
        }
    }
}

fn route(port: u16, remote_port: u16) -> String {
    format!("127.0.0.1:{port}:127.0.0.1:{remote_port}")
}

fn failed(stderr: &[u8], hint: String) -> Error {
    Error::new(Kind::Network, format!("ssh failed: {}", String::from_utf8_lossy(stderr).trim()), hint)
}

fn no_ssh(cause: io::Error) -> Error {
    Error::new(Kind::Configuration, format!("cannot run ssh: {cause}"), "Install the OpenSSH client.")
}
