use std::sync::LazyLock;

use keelyard_app::Interaction::Background;
use keelyard_app::{App, Settings};
use keelyard_model::{DrainPlan, ErrorCode, ObjectChange, Secret};
use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

use crate::computer::*;

/// Not the shared one, whose nodes other tests count.
static PLANE: LazyLock<ControlPlane> = LazyLock::new(ControlPlane::start);

/// A computer whose cluster `dev` has a namespace with the Deployment `web`.
struct Shop {
    computer: Computer,
    namespace: &'static str,
}

impl Shop {
    fn open(namespace: &'static str) -> Self {
        let shop = Self { computer: Computer::new(), namespace };
        shop.computer.pipe(&["connect", "-"], &PLANE.kubeconfig("dev")).ok();
        PLANE.kubectl(&["create", "namespace", namespace]);
        shop.kubectl("create deployment web --image=app:1");
        shop
    }

    fn kubectl(&self, line: &str) -> String {
        PLANE.kubectl(&[&["-n", self.namespace], &line.split(' ').collect::<Vec<_>>()[..]].concat())
    }

    fn object(&self, line: &str) -> Ran {
        let is_of_node = ["cordon", "uncordon", "drain"].iter().any(|verb| line.starts_with(verb));
        let place = if is_of_node { String::new() } else { format!(" -n {}", self.namespace) };
        self.computer.run(&format!("object {line}{place}").split(' ').collect::<Vec<_>>())
    }
}

#[test]
fn an_object_is_shown_scaled_restarted_and_deleted() {
    let shop = Shop::open("object-life");
    shop.kubectl("annotate deploy/web note=a\u{1B}[2Jb");
    assert_eq!(
        shop.object("scale dev deploy web 3").ok(),
        "Scaled deployments/web in object-life to 3 replicas.\n"
    );
    shop.object("restart dev deploy web").ok();
    let shown = shop.object("show dev deploy web").ok();
    assert!(["0 of 3", "Restarted", "app:1", "app=web"].iter().all(|fact| shown.contains(fact)), "{shown}");
    assert!(!shown.contains('\u{1B}') && !shop.object("yaml dev deploy web").ok().contains('\u{1B}'));

    assert_eq!(shop.object("delete dev deploy web").code, 2);
    shop.object("delete dev deploy other --yes").fails("not found");
    assert_eq!(shop.kubectl("get deploy -o name").trim(), "deployment.apps/web");
    shop.object("delete dev deploy web --yes").ok();
    assert_eq!(shop.kubectl("get deploy -o name"), "");
}

#[test]
fn an_edited_file_is_saved_without_overwriting_others() {
    let shop = Shop::open("object-edit");
    let image = || shop.kubectl("get deploy/web -o jsonpath={..image}");
    let base = shop.object("yaml dev deploy web").ok();
    shop.computer
        .write("web.yaml", format!("\u{FEFF}---\n{}", base.replace("app:1", "app:2")).replace('\n', "\r\n"));
    shop.kubectl(r#"patch deploy/web --subresource=status --type=merge -p {"status":{"replicas":1}}"#);
    let diff = shop.object("edit dev deploy web -f web.yaml --dry-run").ok();
    assert!(diff.contains("\n+       - image: app:2\n") && image() == "app:1", "{diff}");
    shop.object("edit dev deploy web -f web.yaml").ok();
    assert_eq!(image(), "app:2");

    shop.computer.write("base.yaml", &base);
    shop.computer.write("web.yaml", base.replace("replicas: 1", "replicas: 5"));
    shop.object("edit dev deploy web -f web.yaml").fails("--base");
    shop.object("edit dev deploy web -f web.yaml --base base.yaml").ok();
    assert_eq!(shop.kubectl("get deploy/web -o jsonpath={.spec.replicas},{..image}"), "5,app:2");
    shop.computer.write("web.yaml", base.replace("app:1", "app:3"));
    shop.object("edit dev deploy web -f web.yaml --base base.yaml").fails("containers[app].image");
    shop.computer.home.write("web.yaml", b"kind: caf\xE9");
    shop.object("edit dev deploy web -f web.yaml").fails("not UTF-8");
}

#[test]
fn a_secret_is_printed_only_when_asked_for() {
    let shop = Shop::open("object-secret");
    shop.kubectl("create secret generic login --save-config --from-literal=password=correct-horse");
    let (old, new) = (base64("correct-horse"), base64("battery-staple"));
    let hidden = shop.object("yaml dev secret login").ok();
    shop.computer.write("login.yaml", &hidden);
    shop.object("edit dev secret login -f login.yaml").fails("hidden");
    let revealed = shop.object("yaml dev secret login --reveal").ok();
    shop.computer.write("login.yaml", revealed.replacen(&old, &new, 1));
    let edited = shop.object("edit dev secret login -f login.yaml -o json").ok();
    for printed in [hidden, edited, shop.object("show dev secret login -o json").ok()] {
        assert!(
            printed.contains("password") && !printed.contains(&old) && !printed.contains(&new),
            "{printed}"
        );
    }
    assert_eq!(shop.kubectl("get secret/login -o jsonpath={.data.password}"), new);
    keelyard_testbed::assert_no_secret_in(&shop.computer.data(), &["correct-horse", "battery-staple"]);
}

#[test]
fn a_drain_asks_before_it_loses_anything_and_names_what_holds_it_up() {
    let shop = Shop::open("object-drain");
    PLANE.add_node("busy", false, "2", "4Gi");
    let spec = json!({"nodeName": "busy", "terminationGracePeriodSeconds": 0, "volumes": [{"name": "a", "emptyDir": {}}]});
    shop.kubectl(&format!("run db --image=db --overrides={}", json!({"spec": spec})));
    shop.kubectl(r#"patch pod/db --subresource=status --type=merge -p {"status":{"phase":"Running"}}"#);
    shop.kubectl("create pdb keep-db --selector=run=db --min-available=1");
    let is_cordoned = || shop.kubectl("get node/busy -o jsonpath={.spec.unschedulable}") == "true";

    shop.object("drain dev busy --yes").fails("--delete-lone-pods --delete-emptydir-data");
    shop.object("drain dev busy --yes --delete-lone-pods").fails("object-drain/db");
    let drain = "drain dev busy --delete-lone-pods --delete-emptydir-data";
    assert!(shop.object(drain).code == 2 && !is_cordoned());
    shop.object(&format!("{drain} --yes --timeout 1s")).fails("disruption budget keep-db");
    shop.kubectl("delete pdb keep-db");
    shop.object(&format!("{drain} --yes")).ok();
    assert!(is_cordoned() && shop.kubectl("get pods -o name").is_empty());
    shop.object("uncordon dev busy").ok();
    assert!(!is_cordoned());
}

/// The command line looks at the marks before it asks anything. The window relies on these calls alone.
fn assert_the_app_refuses(shop: &Shop, code: ErrorCode) {
    let text = std::fs::read_to_string(shop.computer.path("web.yaml")).unwrap();
    let settings = Settings { folder: shop.computer.data(), passphrase: Some(Secret::new(PASSPHRASE)) };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let app = App::open(settings).await.unwrap();
        app.unlock(app.given_passphrase()).await.unwrap();
        let id = app.cluster_named("dev").await.unwrap().id;
        let web = app.object_named(&id, "deploy", Some(shop.namespace), "web").await.unwrap();
        let node = app.object_named(&id, "node", None, "marked").await.unwrap();
        let refusals = [
            app.save_edit(&web, &text, Background).await.unwrap_err(),
            app.change_object(&web, &ObjectChange::Delete, Background).await.unwrap_err(),
            app.drain_node(&node, &DrainPlan::default(), Background).await.unwrap_err(),
        ];
        assert_eq!(refusals.map(|refusal| refusal.code), [code; 3]);
        app.close().await;
    });
}

#[test]
fn the_marks_guard_every_change() {
    let shop = Shop::open("object-marks");
    PLANE.add_node("marked", false, "2", "4Gi");
    shop.kubectl("run one --image=app");
    shop.computer.write("web.yaml", shop.object("yaml dev deploy web").ok().replace("app:1", "app:2"));
    let state = || shop.kubectl("get deploy/web node/marked -o yaml");
    let before = state();
    let changes = [
        "edit dev deploy web -f web.yaml",
        "scale dev deploy web 2",
        "restart dev deploy web",
        "delete dev deploy web --yes",
        "cordon dev marked",
        "uncordon dev marked",
        "drain dev marked --yes",
    ];
    shop.computer.ok(&["mark", "dev", "--read-only"]);
    for change in changes {
        shop.object(change).fails("read-only");
    }
    assert_the_app_refuses(&shop, ErrorCode::ReadOnly);
    shop.object("edit dev deploy web -f web.yaml --dry-run").ok();
    let shown: Value = serde_json::from_str(&shop.object("show dev pod one -o json").ok()).unwrap();
    let controls = shown["controls"].as_array().unwrap();
    let allowed: Vec<_> =
        controls.iter().filter(|it| it["refusal"].is_null()).map(|it| &it["verb"]).collect();
    assert!(controls.len() == 5 && allowed == ["logs", "forward"], "{controls:?}");

    shop.computer.ok(&["mark", "dev", "--no-read-only", "--production"]);
    for change in changes {
        let ran = shop.object(change);
        assert!(ran.code != 0 && ran.stderr.contains("production"), "{}", ran.stderr);
    }
    assert_the_app_refuses(&shop, ErrorCode::NeedsName);
    assert_eq!(state(), before);
    for change in changes {
        shop.object(&format!("{change} --confirm dev")).ok();
    }
}
