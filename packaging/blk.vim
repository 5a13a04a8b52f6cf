" A .blk file is Python.
autocmd BufNewFile,BufRead *.blk setfiletype python
