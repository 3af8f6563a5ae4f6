use keelyard_app::{App, Settings};
use keelyard_model::{ErrorCode, Freshness, RowQuery, Secret, TableSpec};
use keelyard_testbed::eventually;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::computer::*;
use crate::window::Window;

#[test]
fn get_filters_widens_and_sorts_and_kinds_lists_what_it_takes() {
    let computer = Computer::new();
    computer.connect("dev", admin());
    server().kubectl(&["create", "namespace", "listed"]);
    let pods = [("web-10", "web"), ("web-9", "web"), ("db", "db")].map(|(name, app)| {
        json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"namespace": "listed", "name": name, "labels": {"listed": app}},
            "spec": {"nodeName": "far", "containers": [{"name": "app", "image": "none"}]},
        })
    });
    server().apply(&json!({"apiVersion": "v1", "kind": "List", "items": pods}).to_string());
    let get = |flags: &[&str]| computer.run(&[&["get", "dev", "pods", "-n", "listed"], flags].concat());
    let names = |flags: &[&str]| {
        get(flags).ok().lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };

    let start = "NAME     READY   STATUS    RESTARTS   AGE\ndb       0/1     Pending   0          ";
    assert!(get(&[]).ok().starts_with(start));
    assert_eq!(names(&["-l", "listed notin (db)"]), ["NAME", "web-10", "web-9"]);
    assert_eq!(names(&["--sort", "name"]), ["NAME", "db", "web-9", "web-10"]);
    assert_eq!(names(&["--sort", "name", "--descending"]), ["NAME", "web-10", "web-9", "db"]);
    let wide = computer.json(&["get", "dev", "po", "-A", "-l", "listed=db", "--wide"]);
    assert_eq!((&wide[0]["namespace"], &wide[0]["node"]), (&json!("listed"), &json!("far")));

    let none = get(&["-l", "listed=nothing"]);
    assert_eq!((none.code, &*none.stdout, &*none.stderr), (0, "", "None found.\n"));
    get(&["-l", "listed in web"]).fails("between parentheses");
    get(&["--sort", "colour"]).fails("NAME, READY, STATUS, RESTARTS, AGE");

    let mut unread = computer.program(PROGRAM).args(["get", "dev", "pods", "-n", "listed"]).spawn().unwrap();
    drop(unread.stdout.take());
    let unread = Ran::from(unread.wait_with_output().unwrap());
    assert_eq!((unread.code, &*unread.stderr), (0, ""));

    let kinds = computer.ok(&["kinds", "dev"]);
    let deployments = ["deployments.apps", "deploy", "apps/v1", "true", "Deployment"];
    assert!(kinds.lines().any(|line| line.split_whitespace().eq(deployments)), "{kinds}");
    assert!(!kinds.contains("tokenreviews"));
}

#[test]
fn an_open_table_follows_the_registry_and_closes_with_the_vault() {
    let computer = Computer::new();
    computer.connect("dev", token_of("bob"));
    let runtime = Runtime::new().unwrap();
    let settings = Settings { folder: computer.data(), passphrase: Some(Secret::new(PASSPHRASE)) };
    let window = Window { app: runtime.block_on(App::open(settings)).unwrap(), runtime };
    let Window { app, runtime } = &window;
    window.unlock();
    let clusters = vec![runtime.block_on(app.cluster_named("dev")).unwrap().id];
    let id =
        runtime.block_on(app.open_table(TableSpec { clusters, kind: "ns".into(), namespace: None })).unwrap();
    let query = RowQuery { text: "kube-system".into(), limit: 10, ..RowQuery::default() };
    let rows = || runtime.block_on(app.table_rows(&id, query.clone(), None));
    let until_failed = |code| {
        eventually("a failure", || {
            let slice = rows().unwrap();
            matches!(&slice.sources[0].freshness, Freshness::Failed { error } if error.code == code)
                .then_some(slice)
        })
    };
    until_failed(ErrorCode::Forbidden);

    computer.ok(&[
        "connect",
        &computer.write("new", kubeconfig("dev", admin())),
        "--name",
        "dev",
        "--replace",
    ]);
    let live = eventually("the new credential", || {
        rows().ok().filter(|it| it.sources[0].freshness == Freshness::Live)
    });
    assert_eq!(live.rows[0].cells[..2], ["kube-system", "Active"]);

    let (abandoned, newer) = runtime.block_on(async {
        let newer = RowQuery { text: "kube-public".into(), ..query.clone() };
        tokio::join!(
            app.table_rows(&id, query.clone(), Some(live.revision)),
            app.table_rows(&id, newer, None)
        )
    });
    assert_eq!(abandoned.unwrap_err().code, ErrorCode::Cancelled);
    assert_eq!(newer.unwrap().rows[0].object.name, "kube-public");

    computer.ok(&["forget", "dev"]);
    assert_eq!(until_failed(ErrorCode::NotFound).total, 0);
    app.lock();
    assert_eq!(rows().unwrap_err().code, ErrorCode::NotFound);
}
