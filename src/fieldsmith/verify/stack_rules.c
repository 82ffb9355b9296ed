/* Hooks for unicorn that watch the stack pointer. stack_rules.py mirrors the struct. */
#include <stdint.h>

/* An interrupt or a signal may overwrite what lies below the stack pointer. */
struct stack_rules {
    int (*read_register)(void *engine, int number, uint64_t *value);
    int stack_pointer;
    uint32_t call_alignment, access_alignment;
    int misaligned, read_below;
};

void on_public_call(void *engine, uint64_t address, uint32_t size, struct stack_rules *w) {
    uint64_t top = 0;
    (void)address, (void)size;
    w->read_register(engine, w->stack_pointer, &top);
    w->misaligned |= (top & (w->call_alignment - 1)) != 0;
}

/* A push writes before it moves the pointer, so only reads can be compared with it. */
void on_stack_read(void *engine, int type, uint64_t address, int size, int64_t value,
                   struct stack_rules *w) {
    uint64_t top = 0;
    (void)type, (void)size, (void)value;
    w->read_register(engine, w->stack_pointer, &top);
    w->misaligned |= (top & (w->access_alignment - 1)) != 0;
    w->read_below |= address < top;
}
