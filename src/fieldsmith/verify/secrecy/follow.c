/* Hooks for unicorn that keep a shadow of the registers and of memory, in which a set bit marks a
 * bit that may depend on a secret. rules.py and follower.py mirror these types. */
#include <stdint.h>

enum { BUS_BYTES = 128, LOADED = 128, STORED = 144, CELLS = 162, ALWAYS = 14 };
enum action { TAKE, PUT, RESET, UPWARD, EVERYWHERE, REQUIRE };
enum leak { NONE, BRANCH, ADDRESS, DIVISION, UNKNOWN };

/* Steps work on one word of shadow, which they take from cells and put into cells. */
struct step {
    uint8_t action, cell, right, left;
    uint64_t mask;
};

/* An instruction's steps: those of its condition, its checks, and its effects, in that order. */
struct rule {
    uint16_t checks_at, effects_at, count;
    uint8_t size, condition, is_in_it_block, uses_memory, is_branch;
    struct step steps[];
};

struct span {
    uint64_t start, end;
};

struct follower {
    int (*read_register)(void *engine, int number, void *value);
    int (*write_register)(void *engine, int number, const void *value);
    void (*decode)(uint64_t address);
    const struct rule **rules; /* by the offset in the code */
    uint8_t *shadow;           /* by the offset in memory */
    struct span code, memory, stack;
    uint64_t lowest; /* the deepest use of the stack so far */
    uint64_t leak, leak_at;
    int stack_pointer, status; /* the latter has 32-bit Arm's flags, and is 0 elsewhere */
    uint64_t cells[CELLS];
    uint64_t at, next;           /* the latest instruction, and the one that follows it */
    const struct rule *pending;  /* it waits for its accesses */
    struct span loaded, written; /* by it */
};

static void leak(struct follower *f, enum leak kind) {
    if (!f->leak)
        f->leak = kind, f->leak_at = f->at;
}

/* Whatever is put has the bits of `forced` too. Returns the word. */
static inline uint64_t run(struct follower *f, const struct step *step, const struct step *end,
                           uint64_t forced) {
    uint64_t word = 0;
    for (; step < end; step++) {
        uint64_t *cell = &f->cells[step->cell];
        if (step->action == TAKE) {
            word |= (*cell >> step->right & step->mask) << step->left;
        } else if (step->action == PUT) {
            *cell &= ~(step->mask << step->left);
            *cell |= ((word >> step->right | forced) & step->mask) << step->left;
        } else if (step->action == RESET) {
            word = 0;
        } else if (step->action == UPWARD) {
            word |= 0 - word;
        } else if (step->action == EVERYWHERE) {
            word = 0 - (uint64_t)(word != 0);
        } else if (word | step->mask) {
            leak(f, (enum leak)step->cell);
        }
    }
    return word;
}

static inline int is_within(struct span inner, struct span outer) {
    return outer.start <= inner.start && inner.start < inner.end && inner.end <= outer.end;
}

static inline void move(uint8_t *to, const uint8_t *from, uint64_t size) {
    if (size == 8)
        __builtin_memcpy(to, from, 8);
    else
        __builtin_memcpy(to, from, size < BUS_BYTES ? size : BUS_BYTES);
}

/* Apply the effects of an instruction that has made its accesses. */
void settle(struct follower *f) {
    const struct rule *rule = f->pending;
    if (!rule || !(f->loaded.end | f->written.end))
        return;
    if (is_within(f->loaded, f->memory))
        move((uint8_t *)&f->cells[LOADED], f->shadow + (f->loaded.start - f->memory.start),
             f->loaded.end - f->loaded.start);
    run(f, rule->steps + rule->effects_at, rule->steps + rule->count, 0);
    if (is_within(f->written, f->memory))
        move(f->shadow + (f->written.start - f->memory.start), (uint8_t *)&f->cells[STORED],
             f->written.end - f->written.start);
    f->pending = 0;
}

static int holds(void *engine, const struct follower *f, unsigned condition) {
    uint32_t status = 0;
    f->read_register(engine, f->status, &status);
    const int n = status >> 31, z = status >> 30 & 1, c = status >> 29 & 1, v = status >> 28 & 1;
    const int outcomes[] = {z, c, n, v, c && !z, n == v, !z && n == v};
    return outcomes[condition >> 1] != (int)(condition & 1);
}

/* Under a secret condition, an instruction that only computes makes its results secret. */
static int has_secret_condition(struct follower *f, const struct rule *rule) {
    if (!run(f, rule->steps, rule->steps + rule->checks_at, 0))
        return 0;
    if (rule->is_branch || rule->uses_memory)
        leak(f, rule->is_branch ? BRANCH : ADDRESS);
    run(f, rule->steps + rule->checks_at, rule->steps + rule->count, ~(uint64_t)0);
    return 1;
}

static inline const struct rule *rule_at(const struct follower *f, uint64_t address) {
    return address >= f->code.start && address < f->code.end ? f->rules[address - f->code.start]
                                                             : 0;
}

void on_instruction(void *engine, uint64_t address, uint32_t size, struct follower *f) {
    const struct rule *rule;
    (void)size;
    settle(f);
    f->pending = 0;
    /* Unicorn does not show the instructions that an IT block skips. */
    while (f->status && f->next != address && (rule = rule_at(f, f->next)) &&
           rule->is_in_it_block) {
        f->at = f->next;
        f->next += rule->size;
        has_secret_condition(f, rule);
    }
    f->at = f->next = address;
    if (address >= f->code.start && address < f->code.end && !rule_at(f, address))
        f->decode(address);
    if (!(rule = rule_at(f, address)))
        return;
    f->next += rule->size;
    if (rule->condition != ALWAYS &&
        (has_secret_condition(f, rule) || !holds(engine, f, rule->condition)))
        return;
    run(f, rule->steps + rule->checks_at,
        rule->steps + (rule->uses_memory ? rule->effects_at : rule->count), 0);
    if (rule->uses_memory) {
        f->pending = rule;
        f->loaded = f->written = (struct span){UINT64_MAX, 0};
    }
}

/* For a memory hook, unicorn writes out the state of an IT block, and never takes it back. The
 * code after the next indirect branch would then run under that condition. */
static void forget_it_block(void *engine, const struct follower *f) {
    const uint32_t it_bits = 0x0600fc00;
    uint32_t status = 0;
    f->read_register(engine, f->status, &status);
    if (status & it_bits) {
        status &= ~it_bits;
        f->write_register(engine, f->status, &status);
    }
}

static inline void reach(struct follower *f, uint64_t address) {
    if (address < f->lowest && address >= f->stack.start)
        f->lowest = address;
}

void on_access(void *engine, int type, uint64_t address, int size, int64_t value,
               struct follower *f) {
    enum { UC_MEM_WRITE = 17 };
    struct span *span = type == UC_MEM_WRITE ? &f->written : &f->loaded;
    (void)value;
    if (f->status)
        forget_it_block(engine, f);
    if (address >= f->stack.start && address < f->stack.end) {
        uint64_t top = 0;
        f->read_register(engine, f->stack_pointer, &top);
        reach(f, top);
        reach(f, address);
    }
    if (!f->pending && rule_at(f, f->at))
        leak(f, UNKNOWN);
    if (address < span->start)
        span->start = address;
    if (address + (uint64_t)size > span->end)
        span->end = address + (uint64_t)size;
}

enum { MOST_OPERANDS = 32 };

/* A function that is run natively, on the emulator's memory. It takes up to four pointers, or a
 * table of them. It leaves some of its result as far down the stack as the emulated function would
 * have written. */
struct relay {
    struct follower *follower;
    void (*function)(void);
    const void *context; /* its argument after the pointers or the table; only replays use it */
    uint64_t offset;     /* from an emulated address to the host's */
    int count, registers[4], cells[4], takes_table;
    uint32_t stack_bytes;
    struct operand {
        uint32_t size, is_read, is_written;
    } operands[MOST_OPERANDS];
};

static int is_secret(const struct follower *f, uint64_t address, uint64_t size) {
    uint8_t any = 0;
    if (is_within((struct span){address, address + size}, f->memory))
        for (uint64_t i = 0; i < size; i++)
            any |= f->shadow[address - f->memory.start + i];
    return any != 0;
}

/* The results are secret just if any operand is. */
static void follow_relay(const struct relay *r, const uint64_t *pointers) {
    struct follower *f = r->follower;
    int any = 0;
    for (int i = 0; i < (r->takes_table ? 1 : r->count); i++)
        if (f->cells[r->cells[i]])
            leak(f, ADDRESS);
    for (int i = 0; i < r->count && !any; i++)
        any = r->operands[i].is_read && is_secret(f, pointers[i], r->operands[i].size);
    for (int i = 0; i < r->count; i++) {
        const struct span result = {pointers[i], pointers[i] + r->operands[i].size};
        if (r->operands[i].is_written && is_within(result, f->memory))
            __builtin_memset(f->shadow + (result.start - f->memory.start), -any,
                             r->operands[i].size);
    }
}

void on_relay(void *engine, uint64_t address, uint32_t size, const struct relay *r) {
    typedef void on_pointers(uintptr_t, uintptr_t, uintptr_t, uintptr_t, const void *);
    typedef void on_table(const uint64_t *, const void *);
    struct follower *f = r->follower;
    uint64_t pointers[MOST_OPERANDS], table = 0;
    (void)address, (void)size;
    pointers[0] = pointers[1] = pointers[2] = pointers[3] = 0;
    if (r->takes_table) {
        f->read_register(engine, r->registers[0], &table);
        if (is_secret(f, table, 8 * (uint64_t)r->count))
            leak(f, ADDRESS);
    }
    for (int i = 0; i < r->count; i++) {
        if (r->takes_table)
            pointers[i] = ((const uint64_t *)(uintptr_t)(table + r->offset))[i];
        else
            f->read_register(engine, r->registers[i], &pointers[i]);
    }
    follow_relay(r, pointers);
    for (int i = 0; i < r->count; i++)
        pointers[i] += r->offset;
    if (r->takes_table)
        ((on_table *)r->function)(pointers, r->context);
    else
        ((on_pointers *)r->function)(pointers[0], pointers[1], pointers[2], pointers[3],
                                     r->context);
    if (r->stack_bytes) {
        uint64_t top = 0;
        f->read_register(engine, f->stack_pointer, &top);
        reach(f, top - r->stack_bytes);
        __builtin_memcpy((void *)(uintptr_t)(top - r->stack_bytes + r->offset),
                         (const void *)(uintptr_t)pointers[0], sizeof(uint32_t));
    }
}
