#include <stdio.h>

int last_element(void);

int main(void)
{
    return printf("%d\n", last_element()) < 0;
}
