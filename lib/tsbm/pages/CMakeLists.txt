tsbm_add_part(pages)
