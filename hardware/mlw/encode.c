/* The weight encoder.
 *
 * It picks two palettes for a stream, one for use with zero runs and one without. A shortest-path search
 * over groups of weights then decides where slices begin and which coding each one uses.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "mlw.h"

enum {
    GROUP = 16,        /* slices begin on multiples of this many weights */
    UNCOMPRESSED = 12, /* codings 0-5 are divisors, and 6-11 the same with truncated quotients */
    CODINGS = 13,
    LANES = 16,        /* CODINGS, rounded up so that the compiler can use vectors */
    RUN_MODES = 5,     /* four run divisors, then no runs */
    NO_RUNS = 4,
    SLICE_BITS = 23 + 7, /* a header, and the unused part of a last chunk */
    UNUSABLE = 2000,     /* the bits of a value that a coding cannot hold: more than any other route */
};

typedef struct {
    int size, width, direct_offset, uncompressed_bits, entries[MAX_PALETTE];
    int16_t index_of[VALUE_COUNT];
    int16_t bits[VALUE_COUNT][LANES];
} Palette;

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    uint64_t pending;
    int pending_bits;
    bool failed;
} Writer;

typedef struct {
    const uint32_t *numbers;
    int count, ended, completed, remainder_bits;
    uint32_t sent; /* how much of the current quotient is written */
} Lane;

typedef struct {
    uint32_t count;
    int value;
} Frequency;

static int value_of(int weight)
{
    return 2 * abs(weight) + (weight < 0);
}

static int bits_for(int largest)
{
    int bits = 0;
    while (largest >> bits)
        bits++;
    return bits;
}

/* ---- Palettes ---- */

static int coded_bits(const Palette *palette, int index, int coding)
{
    if (coding == UNCOMPRESSED)
        return palette->size && index >= palette->size ? UNUSABLE : palette->uncompressed_bits;
    int divisor = coding % 6, quotient = index >> divisor;
    if (coding >= 6)
        return quotient > 2 ? UNUSABLE : divisor + 1 + (quotient > 0);
    return quotient > MAX_QUOTIENT ? UNUSABLE : divisor + 1 + quotient;
}

static int palette_bits(const Palette *palette)
{
    return 13 + palette->size * palette->width;
}

/* Give the `size` commonest values entries. Returns the bits under the best single coding. */
static uint64_t fill_palette(Palette *palette, const Frequency *common, int distinct, int size)
{
    int smallest_direct = 31, largest_direct = 0, largest_entry = 0;
    for (int i = size; i < distinct; i++) {
        smallest_direct = common[i].value < smallest_direct ? common[i].value : smallest_direct;
        largest_direct = common[i].value > largest_direct ? common[i].value : largest_direct;
    }
    if (size + largest_direct - smallest_direct >= VALUE_COUNT)
        return UINT64_MAX;
    for (int i = 0; i < size; i++) {
        palette->entries[i] = i < distinct ? common[i].value : 0;
        largest_entry |= palette->entries[i];
    }
    palette->size = size;
    palette->direct_offset = distinct > size ? smallest_direct : 0;
    palette->width = bits_for(size ? largest_entry | 2 : (largest_direct - palette->direct_offset) | 2);
    palette->uncompressed_bits = size ? bits_for(size - 1) : palette->width;

    uint64_t totals[CODINGS] = {0}, best = UINT64_MAX;
    for (int i = 0; i < distinct; i++) {
        int value = common[i].value, index = i < size ? i : size + value - palette->direct_offset;
        palette->index_of[value] = (int16_t)index;
        for (int coding = 0; coding < CODINGS; coding++) {
            palette->bits[value][coding] = (int16_t)coded_bits(palette, index, coding);
            totals[coding] += (uint64_t)common[i].count * (uint64_t)palette->bits[value][coding];
        }
    }
    for (int coding = 0; coding < CODINGS; coding++)
        best = totals[coding] < best ? totals[coding] : best;
    return best + (uint64_t)palette_bits(palette);
}

static int commonest_first(const void *left, const void *right)
{
    const Frequency *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : a->value - b->value;
}

static void choose_palette(Palette *palette, const uint32_t *histogram, bool with_runs)
{
    Frequency common[VALUE_COUNT];
    int distinct = 0;
    for (int value = with_runs; value < VALUE_COUNT; value++)
        if (histogram[value])
            common[distinct++] = (Frequency){histogram[value], value};
    qsort(common, (size_t)distinct, sizeof *common, commonest_first);

    memset(palette, 0, sizeof *palette);
    const int sizes[] = {0, 2, 4, 8, 16, distinct < 2 ? 2 : distinct < MAX_PALETTE ? distinct : MAX_PALETTE};
    uint64_t best = UINT64_MAX;
    int best_size = 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        uint64_t bits = fill_palette(palette, common, distinct, sizes[i]);
        if (bits < best)
            best = bits, best_size = sizes[i];
    }
    fill_palette(palette, common, distinct, best_size);
}

/* ---- The search. A state is `run mode * LANES + coding`. ---- */

typedef struct {
    uint16_t stayed[RUN_MODES]; /* a bit for each coding whose best route has no new slice here */
    uint8_t entered_from[2];    /* otherwise the state before, without and with runs */
} Decision;

/* Compilers make vector code of a look-up in this, and not of a shift by the lane's number. */
static const uint16_t LANE_BITS[LANES] = {1 << 0, 1 << 1, 1 << 2,  1 << 3,  1 << 4,  1 << 5,  1 << 6,  1 << 7,
                                          1 << 8, 1 << 9, 1 << 10, 1 << 11, 1 << 12, 1 << 13, 1 << 14, 1 << 15};

static int16_t lesser(int16_t first, int16_t second)
{
    return first < second ? first : second;
}

static void price_group(const int16_t *weights, size_t count, const Palette *palettes, uint32_t *run,
                        int16_t prices[RUN_MODES][LANES])
{
    int16_t plain[LANES] = {0}, nonzero[LANES] = {0};
    /* A byte for each run divisor. A weight ends a run, and a zero costs a bit where it fills the divisor. */
    static const uint32_t ENDING_BITS = 0x04030201;
    static const uint32_t ZERO_BITS[8] = {0x01010101, 0x1, 0x101, 0x1, 0x10101, 0x1, 0x101, 0x1};
    uint32_t run_bits = 0, length = *run;
    for (size_t i = 0; i < count; i++) {
        int value = value_of(weights[i]);
        for (int coding = 0; coding < LANES; coding++) {
            plain[coding] += palettes[0].bits[value][coding];
            nonzero[coding] += palettes[1].bits[value][coding];
        }
        uint32_t if_zero = value ? 0 : UINT32_MAX;
        length = (length + 1) & if_zero;
        run_bits += (ZERO_BITS[length % 8] & if_zero) | (ENDING_BITS & ~if_zero);
    }
    *run = length;
    /* The spare lanes are never chosen. One unusable value is as bad as many, so totals fit 16 bits. */
    static const int16_t SPARE[LANES] = {[CODINGS] = UNUSABLE, UNUSABLE, UNUSABLE};
    for (int coding = 0; coding < LANES; coding++) {
        prices[NO_RUNS][coding] = lesser(plain[coding] + SPARE[coding], UNUSABLE);
        nonzero[coding] = lesser(nonzero[coding] + SPARE[coding], UNUSABLE);
    }
    for (int divisor = 0; divisor < NO_RUNS; divisor++)
        for (int coding = 0; coding < LANES; coding++)
            prices[divisor][coding] = nonzero[coding] + (int16_t)(run_bits >> 8 * divisor & 0xFF);
}

/* The first of them, if several are equal. */
static int cheapest_state(int16_t totals[RUN_MODES][LANES], int first_mode, int end_mode)
{
    const int16_t *by_state = (const int16_t *)totals;
    int16_t least = INT16_MAX;
    for (int state = first_mode * LANES; state < end_mode * LANES; state++)
        least = lesser(least, by_state[state]);
    int best = first_mode * LANES;
    while (by_state[best] != least)
        best++;
    return best;
}

static bool choose_states(const int16_t *weights, size_t count, const Palette *palettes, uint8_t *states)
{
    size_t groups = (count + GROUP - 1) / GROUP;
    Decision *decisions = malloc((groups + 1) * sizeof *decisions);
    if (!decisions)
        return false;
    int16_t totals[RUN_MODES][LANES], prices[RUN_MODES][LANES];
    for (int mode = 0; mode < RUN_MODES; mode++)
        for (int coding = 0; coding < LANES; coding++)
            totals[mode][coding] = (int16_t)palette_bits(&palettes[mode != NO_RUNS]);
    uint32_t run = 0;
    for (size_t group = 0; group < groups; group++) {
        size_t start = group * GROUP;
        price_group(weights + start, count - start < GROUP ? count - start : GROUP, palettes, &run, prices);
        int best[2] = {cheapest_state(totals, NO_RUNS, RUN_MODES), cheapest_state(totals, 0, NO_RUNS)};
        int32_t least[2], entry[2];
        for (int with_runs = 0; with_runs < 2; with_runs++)
            least[with_runs] = totals[best[with_runs] / LANES][best[with_runs] % LANES];
        for (int with_runs = 0; with_runs < 2; with_runs++) {
            int32_t crossing = least[!with_runs] + palette_bits(&palettes[with_runs]);
            bool crosses = crossing < least[with_runs];
            entry[with_runs] = (crosses ? crossing : least[with_runs]) + SLICE_BITS + 5 * with_runs;
            decisions[group].entered_from[with_runs] = (uint8_t)best[crosses ? !with_runs : with_runs];
        }
        for (int mode = 0; mode < RUN_MODES; mode++) {
            int16_t limit = (int16_t)entry[mode != NO_RUNS];
            uint16_t stayed = 0;
            for (int coding = 0; coding < LANES; coding++) {
                int16_t total = totals[mode][coding];
                stayed |= LANE_BITS[coding] & -(total <= limit);
                /* Only differences matter, so keep the totals small. */
                totals[mode][coding] = lesser(total, limit) + prices[mode][coding] - (int16_t)least[0];
            }
            decisions[group].stayed[mode] = stayed;
        }
    }
    int state = cheapest_state(totals, 0, RUN_MODES);
    for (size_t group = groups; group--;) {
        states[group] = (uint8_t)state;
        if (!(decisions[group].stayed[state / LANES] >> state % LANES & 1))
            state = decisions[group].entered_from[state / LANES != NO_RUNS];
    }
    free(decisions);
    return true;
}

/* ---- Writing ---- */

static void put(Writer *writer, uint32_t value, int bits)
{
    if (writer->size + 8 > writer->capacity) {
        uint8_t *larger = realloc(writer->data, 2 * writer->capacity + 256);
        if (!larger) {
            writer->failed = true;
            return;
        }
        writer->data = larger;
        writer->capacity = 2 * writer->capacity + 256;
    }
    writer->pending |= (uint64_t)(value & ((1u << bits) - 1)) << writer->pending_bits;
    for (writer->pending_bits += bits; writer->pending_bits >= 8; writer->pending_bits -= 8) {
        writer->data[writer->size++] = (uint8_t)writer->pending;
        writer->pending >>= 8;
    }
}

/* Send up to `most` of the current quotient. It ends when less was left, or when `ends_early`. */
static uint32_t send(Lane *lane, uint32_t most, bool ends_early)
{
    uint32_t left = lane->ended < lane->count ? (lane->numbers[lane->ended] >> lane->remainder_bits) : 0;
    uint32_t amount = left - lane->sent < most ? left - lane->sent : most;
    bool ends = amount < most || ends_early;
    lane->sent = ends ? 0 : lane->sent + amount;
    lane->ended += ends;
    return amount;
}

static void put_remainders(Writer *writer, Lane *lane, int until)
{
    for (; lane->completed < until && lane->completed < lane->count; lane->completed++)
        put(writer, lane->numbers[lane->completed], lane->remainder_bits);
}

static void put_chunks(Writer *writer, Lane indices, Lane runs, int coding)
{
    int index_positions = indices.remainder_bits > 5 ? 8 : CHUNK_POSITIONS;
    int run_positions = runs.remainder_bits == 3 ? 8 : CHUNK_POSITIONS;
    while (indices.completed < indices.count || runs.completed < runs.count) {
        int indices_before = indices.ended, runs_before = runs.ended;
        int balance = indices_before - runs_before;
        bool has_indices = indices_before < indices.count && (runs_before >= runs.count || balance < MAX_BALANCE);
        bool has_runs = runs_before < runs.count && (indices_before >= indices.count || balance >= 0);
        uint32_t nonzero = 0, twos = 0, continued = 0;
        int two_bits = 0;
        for (int i = 0; has_indices && i < index_positions; i++) {
            uint32_t amount = send(&indices, 2, coding >= 6);
            nonzero |= (uint32_t)(amount > 0) << i;
            twos |= (amount >> 1) << two_bits;
            two_bits += amount > 0;
        }
        for (int i = 0; has_runs && i < run_positions; i++)
            continued |= send(&runs, 1, false) << i;
        put(writer, nonzero, has_indices && coding != UNCOMPRESSED ? CHUNK_POSITIONS : 0);
        put(writer, continued, has_runs ? run_positions : 0);
        put(writer, twos, two_bits);
        put_remainders(writer, &indices, indices_before);
        put_remainders(writer, &runs, runs_before);
    }
}

static void put_slice(Writer *writer, const Palette *palette, bool new_palette, int state, Lane indices, Lane runs)
{
    int mode = state / LANES, coding = state % LANES;
    put(writer, mode == NO_RUNS ? ZDIV_NO_RUNS : (uint32_t)mode, 3);
    put(writer, (uint32_t)indices.count - 1, 15);
    put(writer, coding == UNCOMPRESSED ? WDIV_UNCOMPRESSED : (uint32_t)coding % 6, 3);
    put(writer, coding >= 6 && coding != UNCOMPRESSED, 1);
    put(writer, new_palette, 1);
    if (new_palette) {
        put(writer, (uint32_t)palette->direct_offset, 5);
        put(writer, palette->size ? (uint32_t)palette->size - 1 : 0, 5);
        put(writer, (uint32_t)palette->width - 2, 3);
        for (int i = 0; i < palette->size; i++)
            put(writer, (uint32_t)palette->entries[i], palette->width);
    }
    indices.remainder_bits = coding == UNCOMPRESSED ? palette->uncompressed_bits : coding % 6;
    runs.remainder_bits = mode;
    put_chunks(writer, indices, runs, coding);
}

/* Write the weights from `at` to `end`, whose states either all have zero runs or all have none. */
static void put_section(Writer *writer, const int16_t *weights, size_t at, size_t end, const uint8_t *states,
                        const Palette *palette, uint32_t *numbers)
{
    int first_state = states[at / GROUP];
    bool with_runs = first_state / LANES != NO_RUNS;
    uint32_t *lengths = numbers + MAX_SLICE, leading = 0;
    for (; with_runs && at < end && !weights[at]; at++)
        leading++;
    if (at == end) {
        /* A slice must code at least one weight, so the first zero is coded directly. */
        static const Palette direct = {.width = 2};
        numbers[0] = lengths[0] = 0;
        lengths[1] = leading - 1;
        put_slice(writer, &direct, true, first_state / LANES * LANES, (Lane){numbers, 1}, (Lane){lengths, 2});
    }
    for (bool is_first = true; at < end; is_first = false) {
        int state = states[at / GROUP];
        Lane indices = {numbers}, runs = {lengths};
        if (with_runs && is_first)
            lengths[runs.count++] = leading;
        while (at < end && states[at / GROUP] == state && indices.count < MAX_SLICE) {
            numbers[indices.count++] = (uint32_t)palette->index_of[value_of(weights[at++])];
            if (with_runs) {
                for (lengths[runs.count] = 0; at < end && !weights[at]; at++)
                    lengths[runs.count]++;
                runs.count++;
            }
        }
        put_slice(writer, palette, is_first, state, indices, runs);
    }
}

uint8_t *mlw_encode(const int16_t *weights, size_t count, size_t *stream_size)
{
    Writer writer = {0};
    Palette *palettes = malloc(2 * sizeof *palettes);
    uint8_t *states = malloc(count / GROUP + 1);
    uint32_t *numbers = malloc((2 * MAX_SLICE + 1) * sizeof *numbers);
    writer.failed = !palettes || !states || !numbers;
    if (!writer.failed) {
        uint32_t histogram[VALUE_COUNT] = {0};
        for (size_t i = 0; i < count; i++)
            histogram[value_of(weights[i])]++;
        choose_palette(&palettes[0], histogram, false);
        choose_palette(&palettes[1], histogram, true);
        writer.failed = !choose_states(weights, count, palettes, states);
    }
    for (size_t start = 0, end = 0; start < count && !writer.failed; start = end) {
        bool with_runs = states[start / GROUP] / LANES != NO_RUNS;
        while (end < count && (states[end / GROUP] / LANES != NO_RUNS) == with_runs)
            end += GROUP;
        put_section(&writer, weights, start, end < count ? end : count, states, &palettes[with_runs], numbers);
    }
    put(&writer, ZDIV_END, 3);
    while (!writer.failed && (writer.pending_bits || writer.size % 16))
        put(&writer, 1, 1);
    free(palettes);
    free(states);
    free(numbers);
    if (writer.failed)
        free(writer.data);
    *stream_size = writer.size;
    return writer.failed ? NULL : writer.data;
}
