//! Who may ask. Any page that the user visits can send requests to loopback, and so can other users.

use std::sync::Mutex;

use tomales_diagnostics::lock;

/// What a request says of where it is from, and what it wants.
pub struct Claim<'a> {
    pub url: &'a str,
    pub host: Option<&'a str>,
    pub origin: Option<&'a str>,
    /// `Sec-Fetch-Site` and `Sec-Fetch-Dest`.
    pub site: Option<&'a str>,
    pub destination: Option<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    /// The rest of the address, after the token.
    Admit(&'a str),
    /// Send it to the page's own address.
    Usher,
    Refuse(&'static str),
}

/// Addresses begin with the token, so the page's relative ones do too, and no cookie is needed.
pub struct Guard {
    pub token: String,
    /// Stands for the token once. Other users can read the command that starts a browser.
    ticket: Mutex<Option<String>>,
}

fn secret() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Takes the same time wherever the first difference is.
fn matches(given: &str, secret: &str) -> bool {
    let difference =
        given.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    given.len() == secret.len() && difference == 0
}

/// Any port will do, since a tunnel may change it. Any other name may have been pointed here by its owner.
fn is_loopback(host: &str) -> bool {
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

impl Guard {
    pub fn new() -> Result<Self, getrandom::Error> {
        Ok(Self { token: secret()?, ticket: Mutex::default() })
    }

    pub fn issue_ticket(&self) -> Result<String, getrandom::Error> {
        Ok(lock(&self.ticket).insert(secret()?).clone())
    }

    pub fn judge<'a>(&self, claim: &Claim<'a>) -> Verdict<'a> {
        let Some(host) = claim.host.filter(|host| is_loopback(host)) else {
            return Verdict::Refuse("The viewer answers only to 127.0.0.1 and localhost.");
        };
        let address = claim.url.strip_prefix('/').unwrap_or_default();
        let (key, rest) = address.split_once('/').map_or((address, None), |(key, rest)| (key, Some(rest)));
        // A link to the page may be followed from anywhere, such as a terminal in a browser.
        let is_link = claim.destination == Some("document") && rest.is_none_or(str::is_empty);
        let is_own = claim.origin.is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
            && (is_link || claim.site.is_none_or(|site| matches!(site, "same-origin" | "none")));
        if !is_own {
            Verdict::Refuse("The viewer does not answer other pages.")
        } else if matches(key, &self.token) {
            rest.map_or(Verdict::Usher, Verdict::Admit)
        } else if lock(&self.ticket).take_if(|ticket| matches(key, ticket)).is_some() {
            Verdict::Usher
        } else {
            Verdict::Refuse("Open the whole address that Tomales printed, with its token.")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_leads_to_the_page_once() {
        let guard = Guard::new().unwrap();
        let url = format!("/{}", guard.issue_ticket().unwrap());
        let claim =
            Claim { url: &url, host: Some("localhost:8000"), origin: None, site: None, destination: None };
        assert_eq!(guard.judge(&claim), Verdict::Usher);
        assert!(matches!(guard.judge(&claim), Verdict::Refuse(_)));
    }
}
