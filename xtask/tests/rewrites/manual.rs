//! `docs/rewrites.md` is made of the list of rewrites, and the opening comment of each one's file.

use std::fs;

use libtest_mimic::Failed;

use crate::support::root;

const INTRODUCTION: &str = "\
<!-- Made from crates/rewrite: SNAPSHOTS=overwrite cargo test --test rewrites manual -->

# Rewrites

The [link stage](pipeline.md) sees the program's code, which a runtime cannot. It makes these
rewrites in this order, all but the last before it adds the runtime. Each is a setting under `link`, is on by default,
and leaves code alone where its pattern is not proven. `cc -v` and [`report --details`](reports.md#remarks) then
say why:

```text
not rewritten: single-pass-distribute, main:11, the loop has a dist_schedule clause
```

| Setting | Does | Without it |
|---|---|---|
";

pub fn check() -> Result<(), Failed> {
    let mut page = INTRODUCTION.to_owned();
    for rewrite::Rewrite { name, summary, without, .. } in rewrite::ALL {
        page += &format!("| [`{name}`](#{name}) | {summary} | {without} |\n");
    }
    for rewrite in rewrite::ALL {
        let file = format!("crates/rewrite/src/rewrites/{}.rs", rewrite.name.replace('-', "_"));
        page += &format!("\n## `{}`\n\n", rewrite.name);
        for line in fs::read_to_string(root().join(file))?.lines() {
            let Some(text) = line.strip_prefix("//!") else { break };
            page += &format!("{}\n", text.strip_prefix(' ').unwrap_or(text));
        }
    }
    let stored = snapbox::Data::read_from(&root().join("docs/rewrites.md"), None);
    snapbox::assert_data_eq!(page, stored.raw());
    Ok(())
}
