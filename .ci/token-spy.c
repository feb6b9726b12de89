// Offers OpenSC's spy through PKCS#11 2.40 alone. Asked for the default interface of a 3.2 module,
// the spy hands over that module's own functions, and so logs none of their calls.
#include <dlfcn.h>

unsigned long C_GetFunctionList(void **list) {
    unsigned long (*of_spy)(void **) = dlsym(dlopen(SPY, RTLD_NOW), "C_GetFunctionList");
    return of_spy(list);
}
