/* The least that `stat -a -I` can cost: it only sleeps, and reads one group of four software events on each CPU.
 *
 * usage: read-counters MILLISECONDS INTERVALS
 */
#include <linux/perf_event.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const uint64_t EVENTS[] = {PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS,
                                  PERF_COUNT_SW_PAGE_FAULTS};

/* Gives the leader, or -1. */
static int open_group(int cpu) {
    int leader = -1;
    for (size_t event = 0; event < sizeof EVENTS / sizeof *EVENTS; event++) {
        struct perf_event_attr attr = {
            .type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = EVENTS[event], .read_format = PERF_FORMAT_GROUP};
        int opened = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);
        if (opened < 0) return -1;
        if (leader < 0) leader = opened;
    }
    return leader;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN), leaders[cpus];
    for (int cpu = 0; cpu < cpus; cpu++) {
        if ((leaders[cpu] = open_group(cpu)) < 0) return 1;
    }
    for (int left = atoi(arguments[2]); left > 0; left--) {
        poll(NULL, 0, atoi(arguments[1]));
        for (int cpu = 0; cpu < cpus; cpu++) {
            uint64_t words[8];
            if (read(leaders[cpu], words, sizeof words) < 0) return 1;
        }
    }
    return 0;
}
