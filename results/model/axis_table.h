/*
 * The axes of a configuration, a row each: AXIS(ID, member, KIND, members of struct axis_spec).
 * A row gives AXIS_ID, the member of struct config and, under that name, its JSON key, CSV column
 * and metric label. So this file is included several times, each with its own AXIS().
 *
 * The order is that of the words in a benchmark's name, which trackers keep: add rows at the end.
 */
AXIS(PROCESSES, processes, COUNT, .name = "processes", .option = "procs",
     .help = "tasks in a ring: 2,4,8 or 2..16 or 2..64:+8 or 2..1024:x2", .least = 2,
     .essential = true, .after = " processes", .after_one = " process")

AXIS(SIZE, size_bytes, BYTES, .name = "size", .option = "size",
     .help = "each member's working set: 0,16,64k,1M or 4k..8M:x2; a bare number is kilobytes",
     .usual = "0", .essential = true, .before = "size ")

AXIS(ACCESS, access, WORD, .name = "access", .option = "access",
     .help = "how the working set is accessed; stride takes a size in bytes, as in stride:64",
     .usual = "read", .lat_ctx = "read", .after = " access")

AXIS(PLACEMENT, placement, WORD, .name = "placement", .option = "placement",
     .help = "where members run", .usual = "same-cpu", .detail = AXIS_BIT(AXIS_NUMA_DISTANCE),
     .joint = " d=")

AXIS(NUMA_DISTANCE, numa_distance, COUNT, .name = "distance", .only_for = { "cross-node" })

AXIS(MEM, mem, WORD, .name = "mem", .option = "mem",
     .help = "the NUMA node of the members' memory: node:1 is node 1, remote:21 is a node at "
	     "distance 21, and all means local and every remote distance",
     .usual = "local", .lat_ctx = "local", .before = "mem ")

AXIS(TRANSPORT, transport, WORD, .name = "transport", .option = "transport",
     .help = "what carries the token", .usual = "pipe", .lat_ctx = "pipe")

AXIS(TASKS, tasks, WORD, .name = "tasks", .option = "tasks",
     .help = "whether members are processes or threads", .usual = "process", .lat_ctx = "process",
     .after = " tasks")

AXIS(SCHED, sched, WORD, .name = "sched", .option = "sched",
     .help = "the scheduling policy; fifo and rr have priority 80 unless you give one, as in "
	     "fifo:90",
     .usual = "other", .before = "sched ", .detail = AXIS_BIT(AXIS_PRIORITY), .joint = ":")

AXIS(PRIORITY, priority, COUNT, .name = "priority", .only_for = { "fifo", "rr" })

AXIS(RINGS, rings, COUNT, .name = "rings", .option = "rings",
     .help = "rings that run at once, as lat_ctx's -P", .least = 1, .usual = "1", .after = " rings",
     .after_one = " ring")

AXIS(METHOD, method, WORD, .name = "method", .usual = "paired", .lat_ctx = "lat_ctx",
     .after = " method")

AXIS(WITH, with, WORD, .name = "with", .option = "with",
     .help = "a feature or load to add; a+b applies both; cgroup and spin take a value, as in "
	     "cgroup:2 and spin:1us",
     .usual = "none", .older = "none", .lat_ctx = "none", .before = "with ")

AXIS(VARIANT, variant, WORD, .name = "variant", .option = "variant",
     .help = "run COMMAND in a shell before each run of the variant NAME; give one for each "
	     "setting. The first is the reference, and its command runs again at the end",
     .usual = "none", .older = "none", .lat_ctx = "none", .before = "variant ")

/* The axes of a later release, as the reader of JSON found them: "hugepages=on stride=64". */
AXIS(UNKNOWN, unknown_keys, WORD, .name = "other", .usual = "none", .older = "none",
     .lat_ctx = "none")
