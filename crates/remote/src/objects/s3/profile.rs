//! A profile in `~/.aws/config` and `~/.aws/credentials`.

use std::io::ErrorKind;
use std::path::Path;

use base::{At, Error, MaxBytes, Reader, Result};
use configparser::ini::Ini;

/// With one of these, the keys are computed, and not written in the files.
const COMPUTED: [&str; 5] =
    ["role_arn", "sso_session", "sso_start_url", "login_session", "credential_process"];

pub struct Profile {
    name: String,
    config: Ini,
    credentials: Ini,
}

fn parse(text: &str) -> Result<Ini, String> {
    let mut ini = Ini::new_cs();
    ini.set_multiline(true);
    ini.set_inline_comment_symbols(Some(&[]));
    ini.read(text.replace("\r\n", "\n").replace('\r', "\n")).map(|_| ini)
}

/// As in AWS's own tools, case matters in a section's name but not in a key.
fn value(file: &Ini, section: &str, key: &str) -> Option<String> {
    let mut settings = file.get_map_ref().get(section)?.iter();
    settings.find(|(it, _)| it.eq_ignore_ascii_case(key))?.1.clone().filter(|it| !it.is_empty())
}

/// A file that is not there is empty.
fn read(path: &Path) -> Result<Ini> {
    let text = match std::fs::File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        file => {
            Reader::new(path.as_ref(), file.at(path)?, None).text().whole(MaxBytes(16 << 20))?
        }
    };
    parse(&String::from_utf8_lossy(&text)).map_err(|cause| Error::at(path, cause))
}

impl Profile {
    /// `None` if neither file has it.
    pub fn find(name: &str, config: &Path, credentials: &Path) -> Result<Option<Self>> {
        let profile =
            Self { name: name.into(), config: read(config)?, credentials: read(credentials)? };
        let is_there = profile.sections().any(|(file, it)| file.get_map_ref().contains_key(&it));
        Ok(is_there.then_some(profile))
    }

    /// Where its settings may be, the strongest first.
    fn sections(&self) -> impl Iterator<Item = (&Ini, String)> {
        let name = &self.name;
        let in_config = [format!("profile {name}"), format!("profile \"{name}\""), name.clone()];
        let in_config = in_config.into_iter().take(if name == "default" { 3 } else { 2 });
        [(&self.credentials, name.clone())]
            .into_iter()
            .chain(in_config.map(|it| (&self.config, it)))
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.sections().find_map(|(file, it)| value(file, &it, key))
    }

    /// The endpoint for S3 in the profile's `services` section, or else its general one.
    pub fn endpoint(&self) -> Option<String> {
        let for_s3 = || {
            let block = value(&self.config, &format!("services {}", self.get("services")?), "s3")?;
            value(&parse(&block).ok()?, "default", "endpoint_url")
        };
        for_s3().or_else(|| self.get("endpoint_url"))
    }

    /// Whether only the AWS command line can give its keys.
    pub fn is_computed(&self) -> bool {
        COMPUTED.iter().any(|key| self.get(key).is_some())
    }
}
