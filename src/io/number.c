#include "io/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "core/memory.h"

/* digits * 10^exponent */
typedef struct Decimal {
    uint64_t digits;
    int64_t exponent;
} Decimal;

static const uint64_t ROOM_FOR_A_DIGIT = UINT64_C(100000000000000000);

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Digits that no longer fit are far below a float's precision. */
static inline const char *take_digits(const char *text, bool are_decimals, Decimal *number) {
    for (; is_digit(*text); text++) {
        if (number->digits < ROOM_FOR_A_DIGIT) {
            number->digits = number->digits * 10 + (uint64_t)(*text - '0');
            number->exponent -= are_decimals;
        } else {
            number->exponent += !are_decimals;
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
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const double digits = (double)(int64_t)number.digits;
    if (number.exponent <= 0 && -number.exponent < (int64_t)COUNT_OF(exact))
        return digits / exact[-number.exponent];
    return number.digits ? digits * pow(10, (double)number.exponent) : 0;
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
