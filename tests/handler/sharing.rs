//! One handler, several threads.

use super::*;

#[test]
fn four_threads_that_insert_200_lines_each_leave_all_800() {
    on_each_store(|bench| {
        bench.put(FILE, "");
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let bench = &bench;
                scope.spawn(move || {
                    for line in 0..200 {
                        bench.ok(insert(FILE, 0, &format!("{thread}-{line}")));
                    }
                });
            }
        });
        assert_eq!(bench.get(FILE).lines().collect::<std::collections::HashSet<_>>().len(), 800);
    });
}
