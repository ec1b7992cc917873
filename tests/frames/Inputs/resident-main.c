void exported(unsigned *state, unsigned value);
unsigned many(unsigned *state);
void alternate(unsigned *first, unsigned *second);

void note(unsigned *state, unsigned value) {
    *state = *state * 31 + value;
}

int main(void) {
    unsigned inside = 7, outside = 7;
    many(&inside);
    for (unsigned value = 1; value <= 12; value++) exported(&outside, value);
    if (inside != outside) return 1;

    unsigned first = 0, second = 0, expected_first = 0, expected_second = 0;
    alternate(&first, &second);
    exported(&expected_first, 1), exported(&expected_second, 2), exported(&expected_first, 3);
    return first != expected_first || second != expected_second;
}
