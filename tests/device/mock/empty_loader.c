/* Found as libOpenCL.so.1, it is as useless as no loader at all. */
const int is_not_a_loader = 1;
