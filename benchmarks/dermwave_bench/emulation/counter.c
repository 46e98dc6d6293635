/* A QEMU 7.2 plug-in that counts an aarch64 guest's instructions or, given "memory=on", finds its
 * peak resident memory. It prints the figure when the guest exits.
 *
 * A guest reads the running count like a clock: it calls pread() on any file of its own at
 * CLOCK_OFFSET, and the plug-in writes the count there just before the read happens.
 *
 * Debian ships no header for plug-ins, so the few functions in use are declared here. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CLOCK_OFFSET 0x646572
/* Where QEMU is told to put the guest, which sets its pages apart from QEMU's own. */
#define GUEST_START 0x2000000000
#define GUEST_END (GUEST_START + (8ul << 30))

enum { PREAD = 67, EXIT_GROUP = 94, BRK = 214, MUNMAP = 215, MREMAP = 216, MADVISE = 233 };
enum { INLINE_ADD = 0 };

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void *callback);
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *target, uint64_t amount);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, void *callback);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void *callback, void *figure);
size_t qemu_plugin_tb_n_insns(const void *block);

int qemu_plugin_version = 1;

static uint64_t instructions, peak_bytes;

static void count_block(uint64_t plugin, void *block)
{
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD, &instructions, qemu_plugin_tb_n_insns(block));
}

static void answer_clock(uint64_t plugin, unsigned cpu, int64_t call, uint64_t file, uint64_t buffer,
                         uint64_t size, uint64_t offset)
{
    if (call == PREAD && offset == CLOCK_OFFSET && size == sizeof instructions)
        pwrite(file, &instructions, size, offset);
}

/* Memory can only peak just before some of it is given back. */
static void sample_memory(uint64_t plugin, unsigned cpu, int64_t call)
{
    if (call != BRK && call != MUNMAP && call != MREMAP && call != MADVISE && call != EXIT_GROUP)
        return;
    uint64_t start = 0, first, second, resident = 0;
    char line[4096];
    FILE *maps = fopen("/proc/self/smaps", "r");
    while (fgets(line, sizeof line, maps)) {
        if (sscanf(line, "%" SCNx64 "-%" SCNx64, &first, &second) == 2)
            start = first;
        else if (start >= GUEST_START && start < GUEST_END && sscanf(line, "Rss: %" SCNu64, &first) == 1)
            resident += first * 1024;
    }
    fclose(maps);
    if (resident > peak_bytes)
        peak_bytes = resident;
}

static void report(uint64_t plugin, uint64_t *figure)
{
    fprintf(stderr, "\ncounter: %" PRIu64 "\n", *figure);
}

int qemu_plugin_install(uint64_t plugin, const void *qemu, int count, char **options)
{
    int memory = count && !strcmp(options[0], "memory=on");
    if (!memory)
        qemu_plugin_register_vcpu_tb_trans_cb(plugin, count_block);
    qemu_plugin_register_vcpu_syscall_cb(plugin, memory ? (void *)sample_memory : (void *)answer_clock);
    qemu_plugin_register_atexit_cb(plugin, report, memory ? &peak_bytes : &instructions);
    return 0;
}
