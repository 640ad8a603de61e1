#pragma once

#include "model/sql/connection.h"
#include "model/sql/schema.h"

namespace kernlane {

/// Lets the connection's queries read the table in place, as `schema.name`.
void addVirtualTable(Connection& connection, std::string_view schema, SqlTable table);

} // namespace kernlane
