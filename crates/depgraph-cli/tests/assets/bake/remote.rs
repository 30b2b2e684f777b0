//! The shared cache, on a server that misbehaves.

use rcgen::CertifiedKey;
use serde_json::Value;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use super::mock::{LIMIT, Mock, State};
use super::text_rule;
use crate::project::{Project, assert_has};

/// Four steps: one with a depfile and a large output, one with a small, and two with many.
pub fn project() -> Project {
    let many = "[[rule]]\nname = 'many'\nsources = ['baked/*.out']\nout_dir = 'baked/{stem}'\n\
        command = ['sh', '-c', 'mkdir $1/in; touch $1/none; chmod +x $1/none; split -b 3000 $0 $1/in/', '{source}', '{out_dir}']\n";
    let script = "cat $1 inc >$2 && echo $2: inc >$2.d";
    let config = text_rule(script, "depfile = '{output}.d'") + many;
    let large: String = (0..LIMIT).map(|number| format!("{number} ")).collect();
    Project::new(&config, &[("src/large.txt", &large), ("src/small.txt", "a"), ("inc", "1")])
}

/// The counts of steps that ran, were cached and came from the server; and the warnings.
#[track_caller]
pub fn bake(project: &Project, flags: &str) -> ([u64; 3], String) {
    let output = project.run(&format!("bake --json {flags}"));
    assert!(output.status.success(), "{output:?}");
    assert!(project.files() == project.clean_bake());
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let counts = ["ran", "cached", "remote"].map(|key| json[key].as_u64().unwrap());
    (counts, String::from_utf8(output.stderr).unwrap())
}

const RAN: ([u64; 3], String) = ([4, 0, 0], String::new());
const CACHED: ([u64; 3], String) = ([0, 4, 4], String::new());

#[track_caller]
fn bakes_locally_with_one_warning(flags: &str, cause: &str) {
    let (counts, warnings) = bake(&project(), flags);
    assert_eq!((counts, warnings.lines().count()), (RAN.0, 1), "{warnings}");
    assert_has(&warnings, cause);
}

#[test]
fn second_checkout_gets_all_from_the_cache_within_the_servers_limits() {
    let (mock, second) = (Mock::start(State::default(), None), project());
    assert_eq!([bake(&project(), &mock.flag()), bake(&second, &mock.flag())], [RAN, CACHED]);
    let calls = std::mem::take(&mut mock.state().calls);
    assert!(["Write", "Read", "BatchReadBlobs"].iter().all(|it| calls.contains(&it.to_string())));
    second.remove("baked");
    assert_eq!(bake(&second, &mock.flag()).0, [0, 4, 0]);
    assert!(mock.state().calls.is_empty());
}

#[test]
fn cached_result_counts_only_if_what_its_depfile_named_matches() {
    let mock = Mock::start(State::default(), None);
    for (include, counts) in [("1", RAN), ("2", RAN), ("1", CACHED), ("2", CACHED)] {
        let project = project();
        project.write("inc", include);
        assert_eq!(bake(&project, &mock.flag()), counts);
    }
}

#[test]
fn calls_that_are_turned_away_are_made_again() {
    let mock = Mock::start(State { is_flaky: true, ..State::default() }, None);
    let flags = format!("{} -j1 --remote-jobs 1", mock.flag());
    assert_eq!([bake(&project(), &flags), bake(&project(), &flags)], [RAN, CACHED]);
}

#[test]
fn large_file_arrives_although_every_stream_is_cut() {
    let mock = Mock::start(State { cuts_streams: true, ..State::default() }, None);
    let large =
        || Project::new(&text_rule(super::COPY, ""), &[("src/a.txt", &"0123456".repeat(LIMIT))]);
    assert_eq!(bake(&large(), &mock.flag()), ([1, 0, 0], String::new()));
    assert_eq!(bake(&large(), &mock.flag()), ([0, 1, 1], String::new()));
    assert!(mock.count("Write") > 5 && mock.count("Read") > 5);
}

#[test]
fn download_that_is_damaged_lost_or_misplaced_is_never_used() {
    let mock = Mock::start(State::default(), None);
    bake(&project(), &mock.flag());
    let flags = format!("{} --remote-mode read", mock.flag());
    let state = || mock.state();
    let sound = state().blobs.clone();
    for (_, blob) in state().blobs.iter_mut().filter(|(_, blob)| b"0a".contains(&blob[0])) {
        blob[0] = b'x';
    }
    bakes_locally_with_one_warning(&flags, "does not have the digest");
    state().blobs.clear();
    assert_eq!(bake(&project(), &flags), RAN);
    state().blobs = sound;
    for file in state().results.values_mut().flat_map(|result| &mut result.output_files) {
        file.path += "/../../../inc";
    }
    bakes_locally_with_one_warning(&flags, "which is no output");
}

#[test]
fn server_that_is_gone_or_falls_silent_leaves_the_bake_to_finish_locally() {
    let closed = Mock::start(State::default(), None).flag();
    bakes_locally_with_one_warning(&closed, "the bake goes on locally");
    for calls in [0, 3, 7] {
        let mock = Mock::start(State { hangs_after: Some(calls), ..State::default() }, None);
        bakes_locally_with_one_warning(
            &format!("{} --remote-timeout 0.3", mock.flag()),
            "has not answered",
        );
    }
}

#[test]
fn server_that_takes_no_results_is_still_read_and_a_local_rule_never_asks() {
    let mock = Mock::start(State::default(), None);
    bake(&project(), &mock.flag());
    for refusal in [tonic::Status::permission_denied(""), tonic::Status::unauthenticated("")] {
        mock.state().refusal = Some(refusal);
        let project = project();
        project.write("src/a.txt", "the first step, and new");
        let (counts, warning) = bake(&project, &format!("{} -j1 --remote-jobs 1", mock.flag()));
        assert_eq!((counts, warning.lines().count()), ([2, 4, 4], 1), "{warning}");
        assert_has(&warning, "cannot add to the cache");
    }
    mock.state().calls.clear();
    let project = Project::new(&text_rule(super::COPY, "local = true"), &[("src/a.txt", "")]);
    assert!(bake(&project, &mock.flag()).0 == [1, 0, 0] && mock.state().calls.is_empty());
}

#[test]
fn tls_checks_both_sides_and_headers_are_sent() {
    let keys = Project::bare(&[]);
    let [server, client] = ["server", "client"].map(|name| {
        let CertifiedKey { cert, signing_key } =
            rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        keys.write(&format!("{name}.pem"), cert.pem());
        keys.write(&format!("{name}.key"), signing_key.serialize_pem());
        (cert.pem(), signing_key.serialize_pem())
    });
    let tls = ServerTlsConfig::new().identity(Identity::from_pem(server.0, server.1));
    let tls = tls.client_ca_root(Certificate::from_pem(client.0));
    let mock = Mock::start(State { token: Some("secret"), ..State::default() }, Some(tls));
    let flags = |authority, token| {
        let keys = keys.path("");
        let (keys, url) = (keys.display(), mock.flag().replace("grpc", "grpcs"));
        format!(
            "{url} --remote-ca {keys}/{authority}.pem --remote-cert {keys}/client.pem \
             --remote-key {keys}/client.key --remote-header Authorization={token}"
        )
    };
    assert_eq!([(); 2].map(|()| bake(&project(), &flags("server", "secret"))), [RAN, CACHED]);
    bakes_locally_with_one_warning(&flags("server", "wrong"), "Unauthenticated: bad token");
    bakes_locally_with_one_warning(&flags("client", "secret"), "certificate");
}

#[test]
fn bad_settings_are_refused_and_show_no_secret() {
    let cases = [
        ("127.0.0.1:1", "write grpc://HOST:PORT"),
        ("grpc://127.0.0.1:1/main", "an instance is named apart"),
        ("grpc://me:secret@127.0.0.1:1", "send it as a header"),
        ("grpc://127.0.0.1:1 --remote-header secret", "NAME=VALUE"),
        ("grpc://127.0.0.1:1 --remote-header é=secret", "header 1 has a character"),
        ("grpc://127.0.0.1:1 --remote-ca inc", "certificates need grpcs://"),
        ("grpcs://127.0.0.1:1 --remote-ca inc", "inc is no PEM file"),
    ];
    for (flags, cause) in cases {
        let refusal = project().refusal(&format!("bake --remote {flags}"));
        assert!(refusal.contains(cause) && !refusal.contains("secret"), "{refusal}");
    }
}
