/* Libraries that are opened only when needed, because they are optional or slow to start. */
#ifndef TERCET_IO_PLUGIN_H
#define TERCET_IO_PLUGIN_H

/* Opens NAME.so for good and finds a symbol in it; NULL, with the message set, if it cannot. The
 * folder is $TERCET_PLUGINS if that is set. Otherwise it is the plugin folder beside the program or
 * library that holds this code, or else the one of the configured installation. */
const void *plugin_load(const char *name, const char *symbol);

#endif
