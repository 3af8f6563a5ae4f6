//! Creating a server. All is checked before anything is made.

use serde_json::{Value, json};

use super::bodies;
use super::catalogue::{self, METRO_ZONE};
use super::error::{ApiError, Result, ensure};
use super::project::{Caller, Kind, Machine, Project, Step};
use super::servers::summary;
use super::shape::Checked;
use super::volumes::{ensure_zone, usable_image};
use crate::Power;

const NO_HOST: &str = "No valid host was found. There are not enough hosts available.";

/// The fields of an order that the server shows again.
const KEPT: &[&str] = &[
    "name",
    "machineType",
    "imageId",
    "userData",
    "keypairName",
    "affinityGroup",
    "serviceAccountMails",
    "agent",
    "metadata",
    "labels",
    "configDrive",
];

impl Project {
    pub fn create_server(&mut self, order: &Value) -> Result<Value> {
        bodies::SERVER.check(order)?;
        let machine_type = catalogue::machine_type(order["machineType"].text())?;
        let zone = self.zone_for(order)?;
        let new_disk = self.design_boot_disk(order, machine_type, &zone)?;
        let new_nic = self.design_networking(order)?;
        let old_disk = Some(&order["bootVolume"]["source"]).filter(|source| source["type"] == "volume");
        let volumes = old_disk.map(|source| &source["id"]).into_iter().chain(order["volumes"].items());
        volumes.clone().try_for_each(|volume| self.ensure_attachable(volume.text(), &zone, 400))?;
        order["affinityGroup"].as_str().map(|id| self.find(Kind::AffinityGroup, id)).transpose()?;
        let key = order["keypairName"].as_str().map(|name| self.find(Kind::KeyPair, name)).transpose()?;
        let authorized_keys = key.iter().map(|key| key.json["publicKey"].text().trim().to_owned()).collect();
        let (vcpus, ram) = (machine_type["vcpus"].number(), machine_type["ram"].number());
        self.ensure_room(403, &[("vcpu", vcpus), ("ram", ram), ("nics", new_nic.is_some().into())])?;

        let is_sold_out = self.sold_out.iter().any(|(name, at)| order["machineType"] == *name && *at == zone);
        let doom = self.doom(Kind::Server).or_else(|| is_sold_out.then(|| NO_HOST.into()));
        let fields =
            json!({"availabilityZone": zone, "labels": {}, "configDrive": false}).with(&order.only(KEPT));
        let server = self.add(Kind::Server, &fields);
        let (id, serial) = (server.id.clone(), server.serial);
        self.machines
            .insert(serial, Machine { power: Power::Off, authorized_keys, had_addresses: Vec::new() });
        if self.caller == Caller::Client {
            self.server_orders.push(order.clone());
        }

        let step = match doom {
            // A server that finds no host gets neither a NIC nor a disk.
            Some(message) => {
                Step::Show(json!({"status": "ERROR", "powerStatus": "ERROR", "errorMessage": message}))
            }
            None => {
                self.plug_in(&id, serial, new_nic, order["networking"]["nicIds"].items())?;
                for volume in volumes {
                    self.find_mut(Kind::Volume, volume.text())?.attach_volume(&id, None);
                }
                let goes_along = order["bootVolume"]["deleteOnTermination"] == true;
                let made = new_disk.map(|fields| {
                    let disk = self.add(Kind::Volume, &fields);
                    disk.attach_volume(&id, goes_along.then_some(serial));
                    disk.id.clone()
                });
                if let Some(disk) = made.as_deref().or(old_disk.map(|source| source["id"].text())) {
                    let boot = json!({"bootVolume": {"id": disk, "deleteOnTermination": goes_along}});
                    self.patch(Kind::Server, &id, &boot)?;
                }
                Step::SwitchOn
            }
        };
        self.begin(Kind::Server, &id, "CREATING", self.options.delays.create_server, step).map(summary)
    }

    fn zone_for(&self, order: &Value) -> Result<String> {
        let source = &order["bootVolume"]["source"];
        let zone = match order["availabilityZone"].as_str() {
            Some(zone) => zone,
            None if source["type"] == "volume" => {
                self.find(Kind::Volume, source["id"].text())?.json["availabilityZone"].text()
            }
            None => METRO_ZONE,
        };
        ensure_zone(zone).map(|()| zone.to_owned())
    }

    /// The volume to make, if the order asks for one.
    fn design_boot_disk(&self, order: &Value, machine_type: &Value, zone: &str) -> Result<Option<Value>> {
        let (boot, image_id) = (&order["bootVolume"], &order["imageId"]);
        ensure(boot.is_null() != image_id.is_null(), 400, "give either imageId or bootVolume.source")?;
        if boot["source"]["type"] == "volume" {
            ensure(
                boot["deleteOnTermination"] != true,
                400,
                "deleteOnTermination needs the source type image",
            )?;
            let volume = self.find(Kind::Volume, boot["source"]["id"].text())?;
            return ensure(volume.json["bootable"] == true, 400, "the volume is not bootable").map(|()| None);
        }
        let image = match image_id.as_str() {
            Some(id) => usable_image(id, machine_type["disk"].number())?,
            None => usable_image(boot["source"]["id"].text(), boot["size"].number())?,
        };
        let fits = (image["config"]["architecture"] == "arm64") == catalogue::is_arm(machine_type);
        ensure(fits, 400, "the image's architecture is not the machine type's")?;
        let wishes =
            json!({"availabilityZone": zone}).with(&boot.only(&["size", "performanceClass", "source"]));
        image_id.is_null().then(|| self.design_volume(&wishes, 403)).transpose()
    }

    /// The NIC to make, if the order asks for one. As in OpenStack, only that one gets the order's groups.
    fn design_networking(&self, order: &Value) -> Result<Option<Value>> {
        let groups = order["securityGroups"].items().iter().map(|group| self.group_called(group.text()));
        let groups = groups.collect::<Result<Vec<_>>>()?;
        if let Some(network) = order["networking"]["networkId"].as_str() {
            let wishes = if groups.is_empty() { json!({}) } else { json!({"securityGroups": groups}) };
            return self.design_nic(network, &wishes, 400).map(Some);
        }
        let nics = order["networking"]["nicIds"].items();
        ensure(!nics.is_empty(), 400, "request invalid: nicIds is empty")?;
        for id in nics {
            let nic = self.find(Kind::Nic, id.text())?;
            ensure(nic.json["device"].is_null() && !nic.is_system, 400, "the NIC is still in use")?;
        }
        Ok(None)
    }

    fn group_called(&self, id_or_name: &str) -> Result<&str> {
        let mut groups =
            self.all(Kind::SecurityGroup).filter(|it| it.id == id_or_name || it.json["name"] == id_or_name);
        let group = groups.next().ok_or_else(|| ApiError::not_found("security group"))?;
        ensure(groups.next().is_none(), 400, "several security groups have this name")?;
        Ok(&group.id)
    }

    fn plug_in(&mut self, server: &str, serial: u64, new_nic: Option<Value>, given: &[Value]) -> Result<()> {
        let bound = json!({"device": server, "status": "ACTIVE", "type": "server"});
        if let Some(fields) = new_nic {
            self.add(Kind::Nic, &fields.with(&bound)).goes_with = Some(serial);
            self.open_targets();
        }
        given.iter().try_for_each(|nic| self.patch(Kind::Nic, nic.text(), &bound).map(drop))
    }
}
