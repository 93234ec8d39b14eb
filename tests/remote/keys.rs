//! Where the keys for a bucket come from. One mock, alone in a network namespace, plays the bucket
//! and every service that gives keys, the instance's metadata service among them.

use std::sync::{Arc, Mutex};

use super::Team;
use super::mock::Act;
use super::network::team_with;
use crate::common::{Run, network, peers};

const EXPIRATION: &str = "2999-01-01T00:00:00Z";

struct Cloud {
    team: Team,
    /// For each request: the service, and for the bucket also the key and the region that signed it.
    asked: Arc<Mutex<Vec<String>>>,
}

fn issue(key: &str) -> Act {
    let secrets = r#""SecretAccessKey":"s","Token":"t""#;
    Act::Answer(200, format!(r#"{{"AccessKeyId":"{key}",{secrets},"Expiration":"{EXPIRATION}"}}"#))
}

fn assume(action: &str) -> Act {
    let keys = format!(
        "<Credentials><AccessKeyId>FROMSTS</AccessKeyId><SecretAccessKey>s</SecretAccessKey>\
         <SessionToken>t</SessionToken><Expiration>{EXPIRATION}</Expiration></Credentials>"
    );
    Act::Answer(
        200,
        format!("<{action}Response><{action}Result>{keys}</{action}Result></{action}Response>"),
    )
}

impl Cloud {
    fn new() -> Self {
        network::leave();
        let asked: Arc<Mutex<Vec<String>>> = Arc::default();
        let log = Arc::clone(&asked);
        let (mut team, _) = team_with(move |request| {
            let authorization = request.headers.get("authorization").map_or("none", |it| it);
            let (service, act) = match request.line.split(' ').nth(1).unwrap() {
                "/latest/api/token" => ("metadata".into(), Act::Answer(200, "token".into())),
                "/latest/meta-data/iam/security-credentials/" => {
                    ("metadata".into(), Act::Answer(200, "role".into()))
                }
                path if path.starts_with("/latest") => ("metadata".into(), issue("FROMMETADATA")),
                "/container" => (format!("container {authorization}"), issue("FROMCONTAINER")),
                path if path.contains("WebIdentity") => (
                    format!("sts {}", &path[..path.find('?').unwrap()]),
                    assume("AssumeRoleWithWebIdentity"),
                ),
                "/" => ("sts /".into(), assume("AssumeRole")),
                _ => {
                    let scope: Vec<&str> = authorization.split(['=', '/']).collect();
                    let signer = scope.get(3).map(|region| format!("{} {region}", scope[1]));
                    (format!("bucket {}", signer.unwrap_or("none".into())), Act::Serve)
                }
            };
            log.lock().unwrap().push(service);
            act
        });
        let env = &mut team.sandbox.env;
        env.retain(|(name, _)| !name.contains("_KEY"));
        let url = env.iter().find(|it| it.0 == "AWS_ENDPOINT_URL").unwrap().1.clone();
        env.push(("MOCK", url));
        team.sandbox.program("aws", "#!/bin/sh\nexit 1\n");
        Self { team, asked }
    }

    /// Pushes, and checks that just these services were asked.
    #[track_caller]
    fn push(&self, variables: &str, services: &[&str]) -> Run {
        let run =
            self.team.sandbox.sh(&format!("{variables} ctx-store --store a.db push $S3 rules"));
        let mut asked = std::mem::take(&mut *self.asked.lock().unwrap());
        asked.dedup();
        assert_eq!(asked, services, "{variables}: {}", run.stderr);
        run
    }

    fn write(&self, name: &str, text: &str) {
        let url = &self.team.sandbox.env.last().unwrap().1;
        self.team.sandbox.write(format!("../home/.aws/{name}"), text.replace("$MOCK", url));
    }
}

#[test]
#[ignore = "needs a network namespace"]
fn bad_variables_are_refused_before_any_request() {
    let cloud = Cloud::new();
    let keys = "AWS_ACCESS_KEY_ID=k AWS_SECRET_ACCESS_KEY=s";
    for (variables, words) in [
        ("AWS_SECRET_ACCESS_KEY=", "AWS_SECRET_ACCESS_KEY is not"),
        ("AWS_SESSION_TOKEN='a\nb'", "AWS_SESSION_TOKEN"),
        ("AWS_REGION='a b'", "AWS_REGION"),
        ("AWS_ENDPOINT_URL=${MOCK#http://}", "AWS_ENDPOINT_URL: not a URL"),
    ] {
        cloud.push(&format!("{keys} {variables}"), &[]).fails(2, &[words]);
    }
}

#[test]
#[ignore = "needs a network namespace"]
fn instance_metadata_is_asked_only_on_request_and_never_in_place_of_another_source() {
    let cloud = Cloud::new();
    cloud.team.sandbox.write("token", "from-file");
    let container = "AWS_CONTAINER_CREDENTIALS_FULL_URI=$MOCK/container";
    let identity = "AWS_WEB_IDENTITY_TOKEN_FILE=token AWS_ROLE_ARN=role";
    for variables in ["", container, identity] {
        cloud.push(variables, &[]).fails(2, &["no keys", "AWS_PROFILE", "CTX_AWS_METADATA=1"]);
    }
    let push = |variables: &str, services: &[&str]| {
        cloud.push(&format!("CTX_AWS_METADATA=1 {variables}"), services)
    };
    for (variables, words) in [
        ("AWS_WEB_IDENTITY_TOKEN_FILE=token", "AWS_ROLE_ARN is not"),
        ("AWS_ROLE_ARN=role", "AWS_WEB_IDENTITY_TOKEN_FILE is not"),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=token", "FULL_URI is not"),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN=t", "FULL_URI is not"),
        ("AWS_EC2_METADATA_DISABLED=true", "no keys"),
        ("AWS_PROFILE=absent", "absent: no such profile"),
    ] {
        push(variables, &[]).fails(2, &[words]);
    }
    for (token, service) in [
        ("", "container none"),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN=plain", "container plain"),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=token", "container from-file"),
    ] {
        push(&format!("{container} {token}"), &[service, "bucket FROMCONTAINER us-east-1"]).ok();
    }
    for (endpoint, service) in [("AWS_ENDPOINT_URL_STS=$MOCK/sts", "sts /sts"), ("", "sts /")] {
        push(&format!("{identity} {endpoint}"), &[service, "bucket FROMSTS us-east-1"]).ok();
    }
    push("AWS_SKIP_SIGNATURE=true", &["bucket none"]).ok();
    // The mock does see such requests.
    push("", &["metadata", "bucket FROMMETADATA us-east-1"]).ok();
}

#[test]
#[ignore = "needs a network namespace"]
fn a_profile_gives_keys_region_and_endpoint() {
    let cloud = Cloud::new();
    cloud.write(
        "credentials",
        "\u{feff}# keys\r\n[default]\r\naws_access_key_id=USUAL\r\naws_secret_access_key=s\r\n\r\n\
         [team]\r\nAWS_ACCESS_KEY_ID = TEAM\raws_secret_access_key = a/b+c=\r\n",
    );
    cloud.write(
        "config",
        "[profile team]\nregion = eu-west-1\ns3 =\n  region = other\nendpoint_url = $MOCK\n\
         [profile own]\naws_access_key_id = OWN\naws_secret_access_key = s\nservices = own\n\
         [services own]\ns3 =\n  endpoint_url = $MOCK\n[profile bare]\nregion = eu-west-2\n",
    );
    for (variables, signer) in [
        ("", "USUAL us-east-1"),
        ("AWS_PROFILE=team AWS_ENDPOINT_URL=", "TEAM eu-west-1"),
        ("AWS_PROFILE=team AWS_DEFAULT_REGION=auto CTX_AWS_METADATA=1", "TEAM auto"),
        ("AWS_PROFILE=own AWS_ENDPOINT_URL=", "OWN us-east-1"),
        ("AWS_PROFILE=team AWS_ACCESS_KEY_ID=ENV AWS_SECRET_ACCESS_KEY=s", "ENV eu-west-1"),
        ("AWS_SHARED_CREDENTIALS_FILE=$HOME/.aws/credentials HOME=$PWD", "USUAL us-east-1"),
    ] {
        cloud.push(variables, &[&format!("bucket {signer}")]).ok();
    }
    cloud.push("AWS_PROFILE=bare", &[]).fails(2, &["no keys"]);
    cloud.write("config", "[profile team\n");
    cloud.push("AWS_PROFILE=team", &[]).fails(2, &[".aws/config: line 1"]);
}

#[test]
#[ignore = "needs a network namespace, and the AWS command line from .ci/install-s3"]
fn the_aws_command_line_gives_the_keys_that_no_file_has() {
    let cloud = Cloud::new();
    cloud.write("keys.json", r#"{"Version":1,"AccessKeyId":"PROCESS","SecretAccessKey":"s"}"#);
    cloud.write(
        "config",
        "[profile process]\ncredential_process = cat ../home/.aws/keys.json\n\
         [profile role]\nrole_arn = arn:aws:iam::123456789012:role/a\nsource_profile = process\n\
         region = eu-west-1\n\
         [profile instance]\nrole_arn = arn:aws:iam::123456789012:role/a\n\
         credential_source = Ec2InstanceMetadata\n",
    );
    let aws = peers("s3/bin/aws");
    cloud.team.sandbox.program("aws", format!("#!/bin/sh\nexec {} \"$@\"\n", aws.display()));
    cloud.push("AWS_PROFILE=process", &["bucket PROCESS us-east-1"]).ok();
    cloud.push("AWS_PROFILE=role", &["sts /", "bucket FROMSTS eu-west-1"]).ok();
    cloud.push("AWS_PROFILE=instance", &[]).fails(2, &["the profile instance", "failed"]);
}
