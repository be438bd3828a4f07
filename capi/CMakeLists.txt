target_sources(DtypeObjects PRIVATE
  Bindings/Dialect.cpp
  Bindings/Pass.cpp
  Bindings/TensorAttribute.c
  Bindings/Types.c
  Bindings/Version.c
  Glue/Attributes.cpp
  Glue/Diagnostics.cpp
  Glue/Driver.cpp
  Glue/Linalg.cpp
  Glue/Replace.cpp
  Glue/Operations.cpp
  Glue/Output.cpp
  Glue/Profiles.cpp
  Glue/Types.cpp
  Glue/Vector.cpp
)
