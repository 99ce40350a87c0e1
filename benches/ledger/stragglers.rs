//! Clients that are slow, stall or vanish, and how long the server keeps each. It reads Linux's table of sockets.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};
use std::{fs, thread};

use socket2::{SockFilter, SockRef};

use crate::load::{Way, get, post};
use crate::server::Server;

const PATIENCE: Duration = Duration::from_secs(120);
const RETURN_NOTHING: SockFilter = SockFilter::new(0x06, 0, 0, 0);

#[derive(Debug, Clone, Copy)]
pub enum Straggler {
    SendsNothing,
    DripsItsHead,
    DripsASecondHead,
    DripsItsBody,
    DripsAChunk,
    IdlesAfterACall,
    NeverReads,
    VanishesFromAStream,
}

use Straggler::*;

impl Straggler {
    pub const ALL: [Self; 8] = [
        SendsNothing,
        DripsItsHead,
        DripsASecondHead,
        DripsItsBody,
        DripsAChunk,
        IdlesAfterACall,
        NeverReads,
        VanishesFromAStream,
    ];

    /// What it sends at once, and what it then sends a byte a second.
    fn bytes(self, server: &Server, token: &str) -> (String, String) {
        let (health, long) = (get(server, token, "/healthz"), " ".repeat(1000));
        let endless_head = format!("GET /healthz HTTP/1.1\r\nx:{long}");
        match self {
            SendsNothing => Default::default(),
            DripsItsHead => (String::new(), endless_head),
            DripsASecondHead => (health, endless_head),
            DripsItsBody => (post(server, token, Way::Http, "list_holdings", &long).replace(&long, ""), long),
            DripsAChunk => {
                let head = post(server, token, Way::Http, "list_holdings", "");
                (head.replace("content-length: 0", "transfer-encoding: chunked") + "fff\r\n", long)
            }
            IdlesAfterACall => (health, String::new()),
            // More than the kernel's buffers hold.
            NeverReads => (get(server, token, "/api/v1/openapi.json").repeat(50), String::new()),
            VanishesFromAStream => (get(server, token, "/api/events"), String::new()),
        }
    }

    /// Until the server closes its end.
    pub fn time_kept(self, server: &Server, token: &str) -> Duration {
        let (at_once, dripped) = self.bytes(server, token);
        let (mut stream, started) = (TcpStream::connect(server.address()).unwrap(), Instant::now());
        let ends = format!(
            ":{:04X} 0100007F:{:04X} 01",
            stream.peer_addr().unwrap().port(),
            stream.local_addr().unwrap().port()
        );
        stream.write_all(at_once.as_bytes()).unwrap();
        if let VanishesFromAStream = self {
            let mut status = [0; 12];
            stream.read_exact(&mut status).unwrap();
            assert_eq!(&status, b"HTTP/1.1 200");
            // From now on this socket drops every packet, as a machine that lost its power would.
            SockRef::from(&stream).attach_filter(&[RETURN_NOTHING]).unwrap();
        }
        // The table changes while it is read, so one reading may miss a row.
        let is_kept = || (0..3).any(|_| fs::read_to_string("/proc/net/tcp").unwrap().contains(&ends));
        let mut dripped = dripped.bytes();
        while is_kept() {
            assert!(started.elapsed() < PATIENCE, "the server keeps a client that {self:?}");
            thread::sleep(Duration::from_secs(1));
            stream.write_all(dripped.next().as_slice()).ok();
        }
        started.elapsed()
    }
}
