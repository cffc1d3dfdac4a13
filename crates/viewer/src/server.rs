//! The HTTP server: listens on loopback, asks the guard, and answers each request on a thread of its own.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use tiny_http::{Header, Method, Request, Response};
use tomales_render::Diagnostic;

use crate::guard::{Claim, Guard, Verdict};
use crate::routes::{Reply, Site};

const MOST_BODY_BYTES: u64 = 1 << 20;

/// Sent with every answer. The page may load nothing but its own files, and run no inline script.
const HEADERS: [(&str, &str); 6] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

/// Serves until it is dropped.
pub struct Server {
    http: Arc<tiny_http::Server>,
    guard: Arc<Guard>,
    port: u16,
}

impl Server {
    /// Port 0 stands for any that is free.
    pub(crate) fn start(port: u16, site: Site) -> Result<Self, Diagnostic> {
        let failed =
            |cause: String| Diagnostic::error(format!("the viewer cannot listen on port {port}: {cause}"));
        let guard = Arc::new(Guard::new().map_err(|cause| failed(cause.to_string()))?);
        let (listener, port) = listen(port).map_err(|cause| failed(cause.to_string()))?;
        let http =
            tiny_http::Server::from_listener(listener, None).map_err(|cause| failed(cause.to_string()))?;
        let server = Self { http: Arc::new(http), guard: guard.clone(), port };
        let http = server.http.clone();
        thread::spawn(move || {
            for request in http.incoming_requests() {
                let (guard, site) = (guard.clone(), site.clone());
                // Without a thread the request is dropped, which answers it with an error.
                drop(thread::Builder::new().spawn(move || answer(request, &guard, &site)));
            }
        });
        Ok(server)
    }

    /// Of the page, with the token.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.guard.token)
    }

    /// Starts the user's browser on the page, and does not wait for it.
    pub fn open_browser(&self) -> io::Result<()> {
        let ticket = self.guard.issue_ticket().map_err(|cause| io::Error::other(cause.to_string()))?;
        open::that_detached(format!("http://127.0.0.1:{}/{ticket}", self.port))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

/// Connections inherit the listener's `TCP_NODELAY`. Without it, the end of a frame may wait 40 ms.
fn listen(port: u16) -> io::Result<(TcpListener, u16)> {
    #[cfg(unix)]
    use std::os::fd::OwnedFd as Socket;
    #[cfg(windows)]
    use std::os::windows::io::OwnedSocket as Socket;

    let socket = TcpStream::from(Socket::from(TcpListener::bind((Ipv4Addr::LOCALHOST, port))?));
    socket.set_nodelay(true)?;
    let port = socket.local_addr()?.port();
    Ok((Socket::from(socket).into(), port))
}

fn answer(mut request: Request, guard: &Guard, site: &Site) {
    let url = request.url().to_owned();
    let header = |name: &'static str| {
        request
            .headers()
            .iter()
            .find(|header| header.field.equiv(name))
            .map(|header| header.value.to_string())
    };
    let [host, origin, from, destination] =
        ["Host", "Origin", "Sec-Fetch-Site", "Sec-Fetch-Dest"].map(header);
    let claim = Claim {
        url: &url,
        host: host.as_deref(),
        origin: origin.as_deref(),
        site: from.as_deref(),
        destination: destination.as_deref(),
    };
    let reply = match (guard.judge(&claim), request.method()) {
        (Verdict::Refuse(reason), _) => Reply::refusal(403, reason),
        (Verdict::Usher, _) => Reply::refusal(303, "").with_header("Location", format!("/{}/", guard.token)),
        (Verdict::Admit(address), Method::Get) => site.get(address),
        (Verdict::Admit(address), Method::Post) => {
            match serde_json::from_reader(io::BufReader::new(request.as_reader().take(MOST_BODY_BYTES))) {
                Ok(body) => site.post(address, &body),
                Err(cause) => Reply::refusal(400, &cause.to_string()),
            }
        }
        (Verdict::Admit(_), _) => Reply::refusal(405, "Only GET and POST are served."),
    };
    let mut response =
        Response::from_data(reply.body).with_status_code(reply.status).with_chunked_threshold(usize::MAX);
    let own = reply.headers.iter().map(|(name, value)| (*name, value.as_str()));
    own.chain(HEADERS)
        .flat_map(|(name, value)| Header::from_bytes(name, value))
        .for_each(|header| response.add_header(header));
    // The page may have been closed meanwhile.
    drop(request.respond(response));
}
