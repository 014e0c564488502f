(symbol) @variable
((symbol) @attribute (#match? @attribute "^:"))
((symbol) @constant.builtin.boolean (#any-of? @constant.builtin.boolean "true" "false"))
(list "(" . (symbol) @keyword)
(number) @constant.numeric
(string) @string
[(comment) (block_comment)] @comment
["(" ")" "[" "]"] @punctuation.bracket
