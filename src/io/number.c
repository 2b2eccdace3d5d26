#include "io/number.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "core/memory.h"

/* digits * 10^exponent */
typedef struct Decimal {
    double digits;
    int64_t exponent;
} Decimal;

static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Of eight digits, one a byte, with the first in the lowest. Pairs are joined, then fours. */
static inline uint32_t value_of_eight(uint64_t digits) {
    const uint64_t pairs = (digits * (10 * 0x100 + 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    const uint64_t fours = (pairs * (100 * 0x10000 + 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(fours * (10000 * UINT64_C(0x100000000) + 1) >> 32);
}

/* Eight bytes at a time, since a branch on each digit is mispredicted once a number. */
static inline const char *take_digits(const char *text, bool are_decimals, Decimal *number) {
    for (int count = 8; count == 8; text += count) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        word = le64toh(word) ^ EACH_BYTE('0');
        const uint64_t above_nine = ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
        count = above_nine ? __builtin_ctzll(above_nine) / 8 : 8;
        const int half_shift = 32 - 4 * count; /* C does not allow a shift by 64 */
        if (number->digits < 1e30) {
            number->digits = number->digits * POWERS_OF_TEN[count] +
                             value_of_eight(word << half_shift << half_shift);
            number->exponent -= are_decimals ? count : 0;
        } else {
            number->exponent += are_decimals ? 0 : count;
        }
    }
    return text;
}

static size_t thousands_mark_length(const char *text, char mark) {
    static const char *const spaces[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};
    if (*text == (mark == '.' ? ',' : '.'))
        return 1;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

static const char *take_thousands(const char *text, char mark, Decimal *number) {
    for (size_t length; (length = thousands_mark_length(text, mark));) {
        const char *group = text + length;
        text = take_digits(group, false, number);
        if (text - group != 3)
            return NULL;
    }
    return text;
}

static const char *take_exponent(const char *text, Decimal *number) {
    const bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    if (!is_digit(*text))
        return NULL;
    int power = 0;
    for (; is_digit(*text); text++)
        power = power < 100000 ? power * 10 + (*text - '0') : power;
    number->exponent += is_negative ? -power : power;
    return text;
}

static double value_of(Decimal number) {
    if (number.exponent <= 0 && -number.exponent < (int64_t)COUNT_OF(POWERS_OF_TEN))
        return number.digits / POWERS_OF_TEN[-number.exponent];
    return number.digits > 0 ? number.digits * pow(10, (double)number.exponent) : 0;
}

const char *number_parse(const char *text, char mark, double *value) {
    static const char typeset_minus[] = "\u2212";
    bool is_negative = *text == '-';
    text += is_negative | (*text == '+');
    if (*text == typeset_minus[0] && !is_negative && !strncmp(text, typeset_minus, 3)) {
        is_negative = true;
        text += 3;
    }

    Decimal number = {0};
    const char *whole = text;
    text = take_digits(text, false, &number);
    if (text == whole && !(*text == mark && is_digit(text[1])))
        return NULL;
    if (*text && *text != mark && *whole != '0' && text - whole <= 3)
        text = take_thousands(text, mark, &number);
    if (text && *text == mark)
        text = take_digits(text + 1, true, &number);
    if (text && (*text == 'e' || *text == 'E'))
        text = take_exponent(text + 1, &number);
    if (!text || *text)
        return NULL;
    *value = value_of(number) * (1 - 2 * is_negative);
    return text;
}

bool number_is_one(const char *text) {
    double value;
    return number_parse(text, '.', &value) || number_parse(text, ',', &value);
}

bool number_is_missing(const char *text) {
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "NaN", "null", "None", "?", "-"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}
