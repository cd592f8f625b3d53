SELECT * FROM {{function}}({{arguments}})
