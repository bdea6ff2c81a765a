//! Edits where the disk is full or permissions are in the way, and all that a file is besides its text.

use crate::{
    commands::{OFF, ON, file_count},
    support::{Done, PROGRAM, folder_with, read, run},
};
use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown, symlink},
        process::CommandExt,
    },
    process::Command,
};
use tempfile::TempDir;

const FILES: [&str; 2] = ["Master/modoverrides.lua", "Caves/modoverrides.lua"];
const OWNER: u32 = 2000;
const MEMBER: u32 = 2001;
const GROUP: u32 = 3000;

fn cluster(texts: [&str; 2]) -> TempDir {
    folder_with(&[("cluster.ini", ""), (FILES[0], texts[0]), (FILES[1], texts[1])])
}

fn set_mode(folder: &TempDir, path: &str, mode: u32) {
    fs::set_permissions(folder.path().join(path), Permissions::from_mode(mode)).unwrap();
}

fn is_root(folder: &TempDir) -> bool {
    folder.path().metadata().unwrap().uid() == 0
}

/// Runs the command where a write past 512 bytes fails, as on a full disk.
fn run_without_room(folder: &TempDir, arguments: &str) -> Done {
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments}");
    Done::of(Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(folder).output().unwrap())
}

/// Permissions do not stop root, so root runs the command as someone else.
fn run_as_user(folder: &TempDir, arguments: &str) -> Done {
    // That user may have no way to the program's folder, but the child inherits it open.
    let mut command = Command::new("/proc/self/fd/0");
    command.stdin(fs::File::open(PROGRAM).unwrap()).args(arguments.split(' ')).current_dir(folder);
    if is_root(folder) {
        set_mode(folder, ".", 0o755);
        command.uid(MEMBER).gid(GROUP);
    }
    Done::of(command.output().unwrap())
}

#[test]
fn a_full_disk_changes_no_shard_whether_files_are_replaced_or_written_in_place() {
    let nearly_full = format!("{OFF}--{}", "x".repeat(500 - OFF.len()));
    for texts in [[OFF, &nearly_full], [&nearly_full, OFF]] {
        for linked in [&FILES[..0], &FILES[..1], &FILES[1..], &FILES] {
            let folder = cluster(texts);
            for (number, file) in linked.iter().enumerate() {
                fs::hard_link(folder.path().join(file), folder.path().join(number.to_string())).unwrap();
            }
            run_without_room(&folder, "mods enable 1 2 -f .").ends(2, "too large");
            assert_eq!(FILES.map(|file| read(&folder, file)), texts, "{linked:?}");
            assert_eq!(["Master", "Caves"].map(|shard| file_count(folder.path().join(shard))), [1, 1]);

            run_without_room(&folder, "mods enable 1 -f .").ends(0, "");
            assert_eq!(FILES.map(|file| read(&folder, file)), texts.map(|text| text.replace(OFF, ON)));
            for (number, file) in linked.iter().enumerate() {
                assert_eq!(read(&folder, &number.to_string()), read(&folder, file));
            }
        }
    }
}

#[test]
fn a_shard_that_cannot_be_written_keeps_the_others_unchanged() {
    for locked in FILES {
        let folder = cluster([OFF; 2]);
        FILES.iter().for_each(|&file| set_mode(&folder, file, if file == locked { 0o444 } else { 0o666 }));
        run_as_user(&folder, "mods enable 1 -f .").ends(2, locked);
        assert_eq!(FILES.map(|file| read(&folder, file)), [OFF; 2]);
    }
}

#[test]
fn a_file_that_can_be_written_but_not_replaced_is_edited_with_the_others() {
    for mode in [0o555, 0o1777] {
        let folder = cluster([OFF; 2]);
        FILES.iter().for_each(|file| set_mode(&folder, file, 0o666));
        set_mode(&folder, "Master", 0o777);
        set_mode(&folder, "Caves", mode);
        run_as_user(&folder, "mods enable 1 -f .").ends(0, "");
        set_mode(&folder, "Caves", 0o755);
        assert_eq!(FILES.map(|file| read(&folder, file)), [ON; 2]);
        assert_eq!(file_count(folder.path().join("Caves")), 1);
    }
}

#[test]
fn what_cannot_be_read_is_an_error_and_never_absent() {
    for (closed, commands) in [
        (
            "Caves",
            &["mods enable 1 -f .", "world set day=longday", "saves", "world show", "mods list -f ."][..],
        ),
        (FILES[1], &["mods enable 1 -f .", "mods list -f ."]),
        ("cluster.ini", &["world set day=longday", "world show", "mods list -f ."]),
        ("mods/a", &["mods list -f . --mods mods"]),
        ("mods/a/modinfo.lua", &["mods list -f . --mods mods"]),
    ] {
        let folder = cluster([OFF, "return { a = { enabled = true } }"]);
        crate::support::write(&folder, "mods/a/modinfo.lua", "");
        FILES.iter().for_each(|file| set_mode(&folder, file, 0o666));
        set_mode(&folder, closed, 0);
        for arguments in commands.iter().chain(&["check"]) {
            run_as_user(&folder, arguments).ends(2, closed).ends(2, "denied");
        }
        set_mode(&folder, closed, 0o755);
        assert_eq!(read(&folder, FILES[0]), OFF);
    }
}

#[test]
fn a_shard_behind_a_link_that_leads_nowhere_is_an_error() {
    let folder = cluster([OFF; 2]);
    symlink("unmounted/Island", folder.path().join("Island")).unwrap();
    run(&folder, "mods enable 1 -f .").ends(2, "Island");
    assert_eq!(read(&folder, FILES[0]), OFF);
}

#[test]
fn extended_attributes_and_the_access_list_stay() {
    // Its version, and then the kind, the rights and the id of the owner, a user, the group, the mask and others.
    let entries = [[1, 6, !0], [2, 6, MEMBER], [4, 0, !0], [16, 6, !0], [32, 0, !0]];
    let words = entries.into_iter().flat_map(|[kind, rights, id]| [rights << 16 | kind, id]);
    let list: Vec<_> = [2].into_iter().chain(words).flat_map(u32::to_le_bytes).collect();
    for (name, value) in [("user.panel", &b"ours"[..]), ("system.posix_acl_access", &list)] {
        let folder = cluster([OFF; 2]);
        let paths = FILES.map(|file| folder.path().join(file));
        if let Err(error) = xattr::set(&paths[0], name, value) {
            eprintln!("skipped: this file system has no {name}: {error}");
            continue;
        }
        // The other file has no list, and must not get the one that its folder gives to new files.
        _ = xattr::set(folder.path().join("Caves"), "system.posix_acl_default", &list);
        run(&folder, "mods enable 1 -f .").ends(0, "");
        assert_eq!(FILES.map(|file| read(&folder, file)), [ON; 2]);
        assert_eq!(paths.map(|path| xattr::get(path, name).unwrap()), [Some(value.into()), None]);
    }
}

#[test]
fn the_owner_stays_whoever_edits() {
    let folder = cluster([OFF; 2]);
    if !is_root(&folder) {
        return eprintln!("skipped: only root can make a file of another user's");
    }
    for (path, mode) in [("Master", 0o770), (FILES[0], 0o660)] {
        chown(folder.path().join(path), Some(OWNER), Some(GROUP)).unwrap();
        set_mode(&folder, path, mode);
    }
    let owner = |path| folder.path().join(path).metadata().map(|it| (it.uid(), it.gid())).unwrap();
    run_as_user(&folder, "mods enable 1 -f Master").ends(0, "");
    assert_eq!((read(&folder, FILES[0]), owner(FILES[0])), (ON.into(), (OWNER, GROUP)));
    run(&folder, "mods disable 1 -f Master").ends(0, "");
    assert_eq!((read(&folder, FILES[0]), owner(FILES[0])), (OFF.into(), (OWNER, GROUP)));
    run(&folder, "world set day=longday -f Master").ends(0, "");
    assert_eq!(owner("Master/worldgenoverride.lua"), (OWNER, GROUP));
}
