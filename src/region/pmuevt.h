/* pmuevt.h: named regions for `pmuevt stat`. It needs no library, and any number of C99 or C++ files may include it.
 *
 *     pmuevt_region_begin("solve");
 *     solve();
 *     pmuevt_region_end("solve");
 *
 * Without `pmuevt stat` the markers do nothing. They may be called from any thread, but not from a signal handler.
 * pmuevt's src/region/protocol.md gives the protocol, of which this is version 1.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) 2026 The pmuevt developers
 */
#ifndef PMUEVT_H
#define PMUEVT_H

#ifndef __linux__
static inline void pmuevt_region_begin(const char *name) { (void)name; }
static inline void pmuevt_region_end(const char *name) { (void)name; }
#else

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* They are weak, so the linker keeps one copy for the whole program. */
__attribute__((weak)) void pmuevt_region_begin(const char *name);
__attribute__((weak)) void pmuevt_region_end(const char *name);

/* The system's headers hide these two under -std=c99. The numbers are CLOCK_MONOTONIC and F_DUPFD_CLOEXEC. */
int pmuevt_clock_gettime(int clock, long seconds_and_nanoseconds[2]) __asm__("clock_gettime");
long pmuevt_syscall(long number, ...) __asm__("syscall");
enum { PMUEVT_MONOTONIC = 1, PMUEVT_DUPLICATE = 1030 };

enum { PMUEVT_VERSION = 1, PMUEVT_REGIONS = 1024, PMUEVT_THREADS = 1024, PMUEVT_GROUPS = 64, PMUEVT_NAME_BYTES = 255 };
enum { PMUEVT_TIME, PMUEVT_OVERLAPS, PMUEVT_READINGS, PMUEVT_COUNTERS }; /* The words of a reading. */

struct pmuevt_layout { uint32_t version, words, groups, group_words[PMUEVT_GROUPS]; };
struct pmuevt_table {
    uint64_t version, other_version, open, overlaps, readings, reading_time, bad_names, no_room, ranks;
    uint64_t keys[PMUEVT_REGIONS], threads[PMUEVT_THREADS];
};
struct pmuevt_slot { uint64_t state, writers, calls, stray_ends, rank; char name[PMUEVT_NAME_BYTES + 1]; };

static struct {
    int is_off, is_on, attaching_process;
    struct sockaddr_un address;
    socklen_t address_bytes;
    struct pmuevt_layout layout;
    struct pmuevt_table *table;
    int groups[PMUEVT_GROUPS];
} pmuevt_link;
static __thread size_t pmuevt_thread_id; /* 0 until it is needed. */

#define PMUEVT_LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define PMUEVT_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)
#define PMUEVT_ADD(place, value) __atomic_add_fetch(&(place), value, __ATOMIC_SEQ_CST)
#define PMUEVT_SUBTRACT(place, value) __atomic_sub_fetch(&(place), value, __ATOMIC_SEQ_CST)
#define PMUEVT_SWAP(place, old, value) \
    __atomic_compare_exchange_n(&(place), &(old), value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

static size_t pmuevt_slot_bytes(void) { return sizeof(struct pmuevt_slot) + 8 * (size_t)pmuevt_link.layout.words; }

static int pmuevt_connect(void)
{
    int stream = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (stream >= 0 && connect(stream, (struct sockaddr *)&pmuevt_link.address, pmuevt_link.address_bytes) != 0) {
        if (errno != EINTR) {
            close(stream);
            return -1;
        }
    }
    return stream;
}

static int pmuevt_receive(int stream, void *to, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = recv(stream, (char *)to + done, bytes - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return 0;
        if (got > 0) done += (size_t)got;
    }
    return 1;
}

/* Gets the table and the counters from stat. */
static int pmuevt_attach(void)
{
    const char *name = getenv("PMUEVT_REGIONS");
    if (!name || getauxval(AT_SECURE) || strlen(name) >= sizeof pmuevt_link.address.sun_path) return 0;
    pmuevt_link.address.sun_family = AF_UNIX;
    memcpy(pmuevt_link.address.sun_path + 1, name, strlen(name));
    pmuevt_link.address_bytes = (socklen_t)(sizeof(sa_family_t) + 1 + strlen(name));
    int stream = pmuevt_connect();
    if (stream < 0) return 0;

    int files[1 + PMUEVT_GROUPS];
    size_t control[CMSG_SPACE(sizeof files) / sizeof(size_t)], received = 0;
    struct pmuevt_layout *layout = &pmuevt_link.layout;
    struct iovec part = { layout, sizeof *layout };
    struct msghdr message;
    memset(&message, 0, sizeof message);
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    ssize_t got;
    do got = recvmsg(stream, &message, MSG_CMSG_CLOEXEC | MSG_WAITALL); while (got < 0 && errno == EINTR);
    close(stream);
    if (got <= 0 || message.msg_controllen < CMSG_LEN(sizeof(int))) return 0;
    received = (CMSG_FIRSTHDR(&message)->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(files, (char *)control + CMSG_LEN(0), received * sizeof(int));

    int is_known = layout->version == PMUEVT_VERSION;
    size_t bytes = sizeof(struct pmuevt_table) + (is_known ? PMUEVT_REGIONS * pmuevt_slot_bytes() : 0);
    void *table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, files[0], 0);
    /* With high numbers, the counters are not mistaken for files that a program opens after closing all that it had. */
    for (size_t group = 0; group < PMUEVT_GROUPS; group++)
        pmuevt_link.groups[group] = is_known && group + 1 < received ? fcntl(files[group + 1], PMUEVT_DUPLICATE, 512) : -1;
    for (size_t file = 0; file < received; file++) close(files[file]);
    if (table == MAP_FAILED) return 0;
    pmuevt_link.table = (struct pmuevt_table *)table;
    if (!is_known) PMUEVT_STORE(pmuevt_link.table->other_version, PMUEVT_VERSION);
    return is_known;
}

static uint64_t pmuevt_now(void)
{
    long time[2] = { 0, 0 };
    pmuevt_clock_gettime(PMUEVT_MONOTONIC, time);
    return (uint64_t)time[0] * 1000000000u + (uint64_t)time[1];
}

static int pmuevt_read_groups(uint64_t *counters)
{
    for (uint32_t group = 0; group < pmuevt_link.layout.groups; group++) {
        size_t words = pmuevt_link.layout.group_words[group];
        if (read(pmuevt_link.groups[group], counters, 8 * words) != (ssize_t)(8 * words)) return 0;
        counters += words;
    }
    return pmuevt_link.layout.groups > 0;
}

static int pmuevt_ask_stat(uint64_t *counters)
{
    struct pmuevt_layout layout;
    int stream = pmuevt_connect();
    if (stream < 0) return 0;
    size_t bytes = 8 * (size_t)(pmuevt_link.layout.words - PMUEVT_COUNTERS);
    int has_answer = pmuevt_receive(stream, &layout, sizeof layout) && pmuevt_receive(stream, counters, bytes);
    close(stream);
    return has_answer;
}

static int pmuevt_read(uint64_t *reading)
{
    if (!reading) return 0;
    if (!pmuevt_read_groups(reading + PMUEVT_COUNTERS) && !pmuevt_ask_stat(reading + PMUEVT_COUNTERS)) return 0;
    reading[PMUEVT_TIME] = pmuevt_now();
    reading[PMUEVT_OVERLAPS] = PMUEVT_LOAD(pmuevt_link.table->overlaps);
    reading[PMUEVT_READINGS] = PMUEVT_ADD(pmuevt_link.table->readings, 1);
    return 1;
}

/* The fastest of a few, since the others may have been interrupted. */
static void pmuevt_time_reading(void)
{
    uint64_t *reading = (uint64_t *)malloc(8 * (size_t)pmuevt_link.layout.words), least = UINT64_MAX;
    for (int round = 0; round < 4; round++) {
        uint64_t start = pmuevt_now();
        if (pmuevt_read(reading) && reading[PMUEVT_TIME] - start < least) least = reading[PMUEVT_TIME] - start;
    }
    if (least != UINT64_MAX) PMUEVT_STORE(pmuevt_link.table->reading_time, least);
    free(reading);
}

static void pmuevt_forget_thread(void) { pmuevt_thread_id = 0; }

/* One thread attaches, and the others wait. A child that was forked meanwhile has no such thread, and starts anew. */
static int pmuevt_is_attached(void)
{
    while (!PMUEVT_LOAD(pmuevt_link.is_on) && !PMUEVT_LOAD(pmuevt_link.is_off)) {
        int process = getpid(), attaching = PMUEVT_LOAD(pmuevt_link.attaching_process);
        if (attaching == process || !PMUEVT_SWAP(pmuevt_link.attaching_process, attaching, process)) {
            sched_yield();
        } else if (pmuevt_attach()) {
            pthread_atfork(NULL, NULL, pmuevt_forget_thread);
            pmuevt_time_reading();
            PMUEVT_STORE(pmuevt_link.is_on, 1);
        } else {
            PMUEVT_STORE(pmuevt_link.is_off, 1);
        }
    }
    return PMUEVT_LOAD(pmuevt_link.is_on);
}

/* The slot of a name, which is taken at its first use. */
static struct pmuevt_slot *pmuevt_find(const char *name, uint64_t *key)
{
    struct pmuevt_table *table = pmuevt_link.table;
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > PMUEVT_NAME_BYTES) {
        PMUEVT_STORE(table->bad_names, 1);
        return NULL;
    }
    *key = 0xcbf29ce484222325u;
    for (size_t at = 0; at < length; at++) *key = (*key ^ (unsigned char)name[at]) * 0x100000001b3u;
    *key |= (uint64_t)1 << 63;
    for (size_t tries = 0; tries < PMUEVT_REGIONS; tries++) {
        size_t index = (size_t)((*key + tries) % PMUEVT_REGIONS);
        struct pmuevt_slot *slot = (struct pmuevt_slot *)(void *)((char *)(table + 1) + index * pmuevt_slot_bytes());
        uint64_t found = PMUEVT_LOAD(table->keys[index]);
        if (found == 0 && PMUEVT_SWAP(table->keys[index], found, *key)) {
            memcpy(slot->name, name, length);
            PMUEVT_STORE(slot->rank, PMUEVT_ADD(table->ranks, 1));
            return slot;
        }
        if (found == *key) return slot;
    }
    PMUEVT_STORE(table->no_room, 1);
    return NULL;
}

/* The first to enter a region subtracts a reading from its sums, and the last to leave adds one. */
static int pmuevt_cross(struct pmuevt_slot *slot, int enters, uint64_t *reading)
{
    uint64_t *sums = (uint64_t *)(slot + 1);
    size_t words = pmuevt_link.layout.words;
    /* The page faults of the sums must come before the reading, or they would be the region's. */
    for (size_t word = words; enters && word > 0; word -= word > 512 ? 512 : word) PMUEVT_ADD(sums[word - 1], 0);
    for (;;) {
        uint64_t state = PMUEVT_LOAD(slot->state), inside = state & 0xffffffffu;
        uint64_t next = enters ? state + 0x100000001u : state - 1;
        if (!enters && inside == 0) {
            PMUEVT_STORE(slot->stray_ends, 1);
            return 0;
        }
        if (inside != (enters ? 0u : 1u)) {
            if (PMUEVT_SWAP(slot->state, state, next)) return 1;
            continue;
        }
        int has_reading = pmuevt_read(reading);
        PMUEVT_ADD(slot->writers, 1);
        if (!has_reading) return 0; /* The writer that never finishes tells stat that the sums are wrong. */
        int has_crossed = PMUEVT_SWAP(slot->state, state, next);
        for (size_t word = 0; has_crossed && word < words; word++)
            if (reading[word]) PMUEVT_ADD(sums[word], enters ? 0 - reading[word] : reading[word]);
        PMUEVT_SUBTRACT(slot->writers, 1);
        if (has_crossed) return 1;
    }
}

static void pmuevt_mark(const char *name, int enters)
{
    int former_errno = errno;
    uint64_t key = 0, on_stack[256];
    struct pmuevt_slot *slot = pmuevt_is_attached() ? pmuevt_find(name, &key) : NULL;
    if (slot) {
        struct pmuevt_table *table = pmuevt_link.table;
        size_t bytes = 8 * (size_t)pmuevt_link.layout.words;
        uint64_t *reading = bytes <= sizeof on_stack ? on_stack : (uint64_t *)malloc(bytes);
        if (!pmuevt_thread_id) pmuevt_thread_id = (size_t)pmuevt_syscall(SYS_gettid);
        uint64_t *thread = &table->threads[pmuevt_thread_id % PMUEVT_THREADS], token = key << 20 | 1;
        if (enters) {
            uint64_t own = PMUEVT_ADD(*thread, 1);
            PMUEVT_ADD(slot->calls, 1);
            pmuevt_cross(slot, enters, reading);
            uint64_t open = PMUEVT_ADD(table->open, token), number = open & 0xfffff;
            if (number > own && open != number * token) PMUEVT_ADD(table->overlaps, 1);
        } else if (pmuevt_cross(slot, enters, reading)) {
            PMUEVT_SUBTRACT(table->open, token);
            if (PMUEVT_LOAD(*thread) > 0) PMUEVT_SUBTRACT(*thread, 1);
        }
        if (reading != on_stack) free(reading);
    }
    errno = former_errno;
}

void pmuevt_region_begin(const char *name)
{
    if (!__atomic_load_n(&pmuevt_link.is_off, __ATOMIC_RELAXED)) pmuevt_mark(name, 1);
}

void pmuevt_region_end(const char *name)
{
    if (!__atomic_load_n(&pmuevt_link.is_off, __ATOMIC_RELAXED)) pmuevt_mark(name, 0);
}

#ifdef __cplusplus
}
#endif
#endif
#endif
