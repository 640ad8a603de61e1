#pragma once

#include <QTest>

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace kernlane::test {

using SuiteFactory = std::unique_ptr<QObject> (*)();

std::map<std::string, SuiteFactory>& suites();

/// `kernlane-tests NAME` runs the test class registered as NAME. A name that ends in "_corpus" needs the corpus.
/// Declare the class at the top of its file: moc misparses raw string literals, and would miss later slots.
template <class TestClass>
bool registerSuite(const char* name)
{
    return suites().emplace(name, []() -> std::unique_ptr<QObject> { return std::make_unique<TestClass>(); }).second;
}

} // namespace kernlane::test

/// Fails, and shows both, unless the QString `text` contains `part`.
#define VERIFY_CONTAINS(text, part)                                                                                    \
    QVERIFY2((text).contains(part), qPrintable(QStringLiteral("no \"%1\" in: %2").arg(QString(part), text)))
