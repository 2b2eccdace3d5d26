/* The options of `train` that shape the map and its input. */
#ifndef TERCET_SOM_SETTINGS_H
#define TERCET_SOM_SETTINGS_H

#include "job.h"

extern struct poptOption input_option_table[], design_option_table[];

/* Sets record_options. `columns` receives memory that they point to, for memory_free. */
tc_status settings_for_input(const char ***columns);

tc_status settings_for_design(bool are_pictures, tc_som_design *design);

#endif
