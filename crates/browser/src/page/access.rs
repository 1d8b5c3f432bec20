//! HTTP sign-in and permissions. Each is given to one origin.

use std::collections::HashMap;

use clickcast_model::{
    Error, Result,
    action::{Grant, HttpAuth},
};
use url::Url;

use super::{ActionContext, Page};
use crate::logins::{Login, login_in};

/// What was given before there was a page, and so is for the first one.
#[derive(Default)]
pub struct ForFirstPage {
    login: Option<Login>,
    grants: Vec<Grant>,
}

fn web_origin(url: &Url) -> Option<String> {
    Some(url.origin()).filter(url::Origin::is_tuple).map(|origin| origin.ascii_serialization())
}

impl Page {
    /// The HTTP sign-in of each origin.
    pub fn logins(&self) -> HashMap<String, Login> {
        self.rules.logins.all()
    }

    pub async fn add_login(&self, origin: String, login: Login) -> Result<()> {
        self.rules.logins.add(origin, login);
        self.driver.use_logins().await
    }

    /// Whether the tab in use shows the answer to a request that was not signed in.
    pub fn is_unauthorized(&self) -> bool {
        self.tracker.read(|state| state.tab().is_ok_and(|tab| tab.status == Some(401)))
    }

    fn open_url(&self) -> Option<Url> {
        Url::parse(&self.known_location()?.url).ok().filter(|url| url.scheme() != "about")
    }
}

impl ActionContext<'_> {
    pub async fn http_auth(self, auth: &HttpAuth) -> Result<()> {
        let login = auth.user_and_password().map(|(user, password)| (user.to_owned(), password.to_owned()))?;
        let origin = match (auth.named_origin()?, self.page.open_url()) {
            (Some(named), _) => named.ascii_serialization(),
            (None, Some(url)) => web_origin(&url).ok_or_else(|| {
                Error::invalid("this page has no origin to sign in to").hint("Give `http_auth` an `origin`.")
            })?,
            (None, None) => {
                self.page.for_first_page.lock().login = Some(login);
                return Ok(());
            }
        };
        self.page.add_login(origin, login).await
    }

    pub async fn grant(self, grant: &Grant) -> Result<()> {
        match self.page.open_url() {
            Some(url) => self.grant_at(grant, &url).await,
            None => {
                self.page.for_first_page.lock().grants.push(grant.clone());
                Ok(())
            }
        }
    }

    async fn grant_at(self, grant: &Grant, url: &Url) -> Result<()> {
        self.progress.limit("the permission", self.page.driver.grant(grant, web_origin(url).as_deref())).await
    }

    /// Gives a URL's origin what is meant for it. Credentials are taken out of the URL, since a page that was opened
    /// with them cannot `fetch` a relative URL.
    pub async fn prepare_access(self, url: &mut Url) -> Result<()> {
        if url.scheme() == "about" {
            return Ok(());
        }
        let ForFirstPage { login, grants } = std::mem::take(&mut *self.page.for_first_page.lock());
        if let Some((origin, login)) = web_origin(url).zip(login_in(url).or(login)) {
            url.set_username("").and(url.set_password(None)).ok();
            self.page.add_login(origin, login).await?;
        }
        for grant in &grants {
            self.grant_at(grant, url).await?;
        }
        Ok(())
    }
}
