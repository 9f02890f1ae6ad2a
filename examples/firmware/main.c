/* Two models take turns in one arena. Both are wholly on the NPU, so they need the driver and no runtime. */
#include <stdbool.h>
#include <stdio.h>

#include "ethosu_driver.h"
#include "large.h"
#include "shared.h"
#include "small.h"

#if !SMALL_IS_ONE_JOB || !LARGE_IS_ONE_JOB
#error "A model with CPU operators or state needs TFLite Micro; see docs/firmware.md."
#endif

/* On a board, both must lie in memory that the NPU can read and write. */
static _Alignas(16) uint8_t arena[SHARED_PLANNED_ARENA_BYTES];
static _Alignas(16) uint8_t fast_memory[SHARED_FAST_SCRATCH_BYTES + 1];

struct model {
    const char *name;
    const uint8_t *commands;
    int command_bytes;
    const uint8_t *constants;
    size_t constant_bytes;
    uint8_t *input;
    const uint8_t *output;
    void (*fill)(size_t inference, size_t input, void *data);
    size_t (*check)(size_t inference, size_t output, const void *data);
};

#define MODEL(name, NAME)                                                                                      \
    {#name, name##_data + NAME##_COMMANDS_OFFSET, NAME##_COMMANDS_BYTES, name##_data + NAME##_CONSTANTS_OFFSET, \
     NAME##_CONSTANTS_BYTES, arena + NAME##_INPUT_0_OFFSET, arena + NAME##_OUTPUT_0_OFFSET,                     \
     name##_self_test_fill_at, name##_self_test_check_at}

static const struct model models[] = {MODEL(small, SMALL), MODEL(large, LARGE)};

static bool run(const struct model *model)
{
    uint64_t addresses[] = {(uintptr_t)model->constants, (uintptr_t)arena, (uintptr_t)fast_memory};
    size_t sizes[] = {model->constant_bytes, sizeof arena, SHARED_FAST_SCRATCH_BYTES};
    struct ethosu_driver *driver = ethosu_reserve_driver();
    int status = ethosu_invoke(driver, model->commands, model->command_bytes, addresses, sizes, 3);
    ethosu_release_driver(driver);
    return status == 0;
}

int main(void)
{
    static struct ethosu_driver driver;
    void *registers = NULL; /* A board gives the NPU's address here, and hooks up its interrupt. */
    void *fast = SHARED_FAST_SCRATCH_BYTES ? fast_memory : NULL;
    bool has_failed = false;
    if (ethosu_init(&driver, registers, fast, SHARED_FAST_SCRATCH_BYTES, 1, 1) != 0) return 1;

    for (size_t inference = 0; inference < SMALL_SELF_TEST_INFERENCES; inference++) {
        for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
            const struct model *model = &models[i];
            model->fill(inference, 0, model->input);
            bool has_passed = run(model) && model->check(inference, 0, model->output) == 0;
            printf("%s, inference %u: %s\n", model->name, (unsigned)inference, has_passed ? "pass" : "FAIL");
            has_failed |= !has_passed;
        }
    }
    printf("%d models in an arena of %u bytes\n", SHARED_MODEL_COUNT, (unsigned)sizeof arena);
    ethosu_deinit(&driver);
    return has_failed;
}
