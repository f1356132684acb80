#include <stdlib.h>

#include "math/quantile.h"
#include "math/sort.h"
#include "support/test.h"

START_TEST(agrees_with_sorting_also_among_ties)
{
    uint64_t seed = 1;
    int wrong = 0;
    for (int count = 2; count <= 40; count++)
        for (int rank = 0; rank < count; rank++) {
            float values[40];
            for (int i = 0; i < count; i++)
                values[i] = floorf(12 * (float)random_unit(&seed));
            const float found =
                calo_select_quantile(values, count, (float)rank / (float)(count - 1));
            qsort(values, count, sizeof *values, calo_compare_floats);
            wrong += found != values[rank];
        }
    ck_assert_int_eq(wrong, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agrees_with_sorting_also_among_ties);
}
