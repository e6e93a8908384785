<?xml version="1.0" encoding="utf-8"?>
<testsuites name="shop" tests="94" failures="11" errors="0" time="0.917">
  <testsuite errors="0" failures="0" name="ann.Totals" skipped="0" tests="8" time="0.083">
    <properties>
      <property name="score" value="10" />
      <property name="max_score" value="10" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="total([2, 3])" time="0.009000" classname="ann.Totals" />
    <testcase name="Nothing" time="0.010000" classname="ann.Totals" />
    <testcase name="No negative prices" time="0.010000" classname="ann.Totals" />
    <testcase name="total([37, 21])" time="0.009000" classname="ann.Totals" />
    <testcase name="total([36, 40, 1])" time="0.018000" classname="ann.Totals" />
    <testcase name="total([5, 9, 24, 49])" time="0.009000" classname="ann.Totals" />
    <testcase name="Large #1" time="0.011000" classname="ann.Totals" />
    <testcase name="Large #2" time="0.008000" classname="ann.Totals" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Types" skipped="0" tests="7" time="0.073">
    <properties>
      <property name="score" value="7" />
      <property name="max_score" value="7" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="mean([1, 1, 2])" time="0.009000" classname="ann.Types" />
    <testcase name="tidy([2, 1])" time="0.009000" classname="ann.Types" />
    <testcase name="stock({&quot;no&quot;, &quot;tea&quot;})" time="0.018000" classname="ann.Types" />
    <testcase name="first(&quot;milk tea&quot;)" time="0.009000" classname="ann.Types" />
    <testcase name="echo([1, &quot;a&quot;, None, 2.5])" time="0.009000" classname="ann.Types" />
    <testcase name="lines(&quot;prices.txt&quot;)" time="0.009000" classname="ann.Types" />
    <testcase name="lines(&quot;own.txt&quot;)" time="0.010000" classname="ann.Types" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Pairs" skipped="0" tests="2" time="0.028">
    <properties>
      <property name="score" value="2" />
      <property name="max_score" value="2" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="pair([1, 2, 3, 4], 5)" time="0.019000" classname="ann.Pairs" />
    <testcase name="pair([1, 2], 9)" time="0.008000" classname="ann.Pairs" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Baskets" skipped="0" tests="2" time="0.018">
    <properties>
      <property name="score" value="3" />
      <property name="max_score" value="3" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="basket = Basket(); basket.add(4); held = basket.prices(); total(held)" time="0.008000" classname="ann.Baskets" />
    <testcase name="greet() with input &quot;Al\n&quot;" time="0.010000" classname="ann.Baskets" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Program" skipped="0" tests="4" time="0.087">
    <properties>
      <property name="score" value="4" />
      <property name="max_score" value="4" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="It prints" time="0.023000" classname="ann.Program" />
    <testcase name="It writes" time="0.021000" classname="ann.Program" />
    <testcase name="It writes as the reference does" time="0.022000" classname="ann.Program" />
    <testcase name="It refuses words" time="0.021000" classname="ann.Program" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Recursion" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="1" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Recursion" classname="ann.Recursion" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.No recursion" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="No recursion" classname="ann.No recursion" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.No sum" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="No sum" classname="ann.No sum" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.A loop" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="A loop" classname="ann.A loop" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Imports" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Imports" classname="ann.Imports" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Style" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="2" />
      <property name="max_score" value="2" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Style" classname="ann.Style" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Depth" skipped="0" tests="1" time="0.008">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="1" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="depth(50)" time="0.008000" classname="ann.Depth" />
  </testsuite>
  <testsuite errors="0" failures="0" name="ann.Design" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="7.5" />
      <property name="max_score" value="8" />
      <property name="submission" value="ann" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Design" classname="ann.Design" />
  </testsuite>
  <testsuite errors="0" failures="1" name="bo.Totals" skipped="0" tests="8" time="0.075">
    <properties>
      <property name="score" value="8.5" />
      <property name="max_score" value="10" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="total([2, 3])" time="0.007000" classname="bo.Totals" />
    <testcase name="Nothing" time="0.008000" classname="bo.Totals" />
    <testcase name="No negative prices" time="0.007000" classname="bo.Totals">
      <failure type="wrong" message="It must raise ValueError here.">total([-1])
returned  0
It must raise ValueError here.
shop.py line 10:    def total(prices):
Hint: Check each price.</failure>
    </testcase>
    <testcase name="total([37, 21])" time="0.007000" classname="bo.Totals" />
    <testcase name="total([36, 40, 1])" time="0.011000" classname="bo.Totals" />
    <testcase name="total([5, 9, 24, 49])" time="0.009000" classname="bo.Totals" />
    <testcase name="Large #1" time="0.018000" classname="bo.Totals" />
    <testcase name="Large #2" time="0.008000" classname="bo.Totals" />
  </testsuite>
  <testsuite errors="0" failures="1" name="bo.Types" skipped="0" tests="7" time="0.064">
    <properties>
      <property name="score" value="6" />
      <property name="max_score" value="7" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="mean([1, 1, 2])" time="0.017000" classname="bo.Types" />
    <testcase name="tidy([2, 1])" time="0.008000" classname="bo.Types">
      <failure type="wrong" message="Afterwards `prices` is [2, 1], but it must be [1, 2].">tidy([2, 1])
Afterwards `prices` is [2, 1], but it must be [1, 2].
shop.py line 27:    def tidy(prices):</failure>
    </testcase>
    <testcase name="stock({&quot;no&quot;, &quot;tea&quot;})" time="0.008000" classname="bo.Types" />
    <testcase name="first(&quot;milk tea&quot;)" time="0.008000" classname="bo.Types" />
    <testcase name="echo([1, &quot;a&quot;, None, 2.5])" time="0.006000" classname="bo.Types" />
    <testcase name="lines(&quot;prices.txt&quot;)" time="0.008000" classname="bo.Types" />
    <testcase name="lines(&quot;own.txt&quot;)" time="0.008000" classname="bo.Types" />
  </testsuite>
  <testsuite errors="0" failures="2" name="bo.Pairs" skipped="0" tests="3" time="0.015">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="2" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="pair([1, 2, 3, 4], 5)" time="0.006000" classname="bo.Pairs">
      <failure type="wrong" message="but it must spend the whole budget.">pair([1, 2, 3, 4], 5)
returned  (2, 1)
but it must spend the whole budget.
shop.py line 23:    def pair(prices, budget):</failure>
    </testcase>
    <testcase name="pair([1, 2], 9)" time="0.009000" classname="bo.Pairs">
      <failure type="wrong" message="The result is a tuple, but it must be None.">pair([1, 2], 9)
expected  None
returned  (2, 1)
The result is a tuple, but it must be None.
shop.py line 23:    def pair(prices, budget):</failure>
    </testcase>
    <testcase name="Changed by staff" classname="bo.Pairs" />
  </testsuite>
  <testsuite errors="0" failures="1" name="bo.Baskets" skipped="0" tests="2" time="0.025">
    <properties>
      <property name="score" value="1.5" />
      <property name="max_score" value="3" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="basket = Basket(); basket.add(4); held = basket.prices(); total(held)" time="0.018000" classname="bo.Baskets">
      <failure type="crashed" message="It raised AttributeError: 'list' object has no attribute 'add'">basket = Basket()
basket.add(4)
It raised AttributeError: 'list' object has no attribute 'add'
shop.py line 60, in add:    self.held.add(price)</failure>
    </testcase>
    <testcase name="greet() with input &quot;Al\n&quot;" time="0.008000" classname="bo.Baskets" />
  </testsuite>
  <testsuite errors="0" failures="3" name="bo.Program" skipped="0" tests="4" time="0.131">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="4" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="It prints" time="0.034000" classname="bo.Program">
      <failure type="crashed" message="It raised NameError: name 'undefined' is not defined">the program with input "2 3\n"
It raised NameError: name 'undefined' is not defined
shop.py line 72:    print(undefined)</failure>
    </testcase>
    <testcase name="It writes" time="0.031000" classname="bo.Program">
      <failure type="crashed" message="It raised NameError: name 'undefined' is not defined">the program "bill.txt" with input "2 3\n"
It raised NameError: name 'undefined' is not defined
shop.py line 72:    print(undefined)</failure>
    </testcase>
    <testcase name="It writes as the reference does" time="0.031000" classname="bo.Program">
      <failure type="crashed" message="It raised NameError: name 'undefined' is not defined">the program "bill.txt" with input "4\n"
It raised NameError: name 'undefined' is not defined
shop.py line 72:    print(undefined)</failure>
    </testcase>
    <testcase name="It refuses words" time="0.034000" classname="bo.Program" />
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.Recursion" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="1" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Recursion" classname="bo.Recursion" />
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.No recursion" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="No recursion" classname="bo.No recursion" />
  </testsuite>
  <testsuite errors="0" failures="1" name="bo.No sum" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="-1.5" />
      <property name="max_score" value="0" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="No sum" classname="bo.No sum">
      <failure type="wrong" message="`sum` may not be used more than once.">`sum` may not be used more than once.
shop.py line 28, in tidy:    sum(prices) + sum(prices)</failure>
    </testcase>
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.A loop" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="A loop" classname="bo.A loop" />
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.Imports" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Imports" classname="bo.Imports" />
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.Style" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="2" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Style" classname="bo.Style" />
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.Depth" skipped="0" tests="1" time="0.009">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="1" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="depth(50)" time="0.009000" classname="bo.Depth" />
  </testsuite>
  <testsuite errors="0" failures="0" name="bo.Design" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="4" />
      <property name="max_score" value="8" />
      <property name="submission" value="bo" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Design" classname="bo.Design" />
  </testsuite>
  <testsuite errors="0" failures="2" name="zoe.Totals" skipped="0" tests="8" time="0.084">
    <properties>
      <property name="score" value="6" />
      <property name="max_score" value="10" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="total([2, 3])" time="0.008000" classname="zoe.Totals" />
    <testcase name="Nothing" time="0.008000" classname="zoe.Totals" />
    <testcase name="No negative prices" time="0.011000" classname="zoe.Totals" />
    <testcase name="total([37, 21])" time="0.010000" classname="zoe.Totals" />
    <testcase name="total([36, 40, 1])" time="0.013000" classname="zoe.Totals" />
    <testcase name="total([5, 9, 24, 49])" time="0.009000" classname="zoe.Totals" />
    <testcase name="Large #1" time="0.007000" classname="zoe.Totals">
      <failure type="wrong" message="total: gives a wrong value">total([61])
expected  61
returned  60
shop.py line 11:    def total(prices):
This is the smallest such input that was found; the case's own is larger.</failure>
    </testcase>
    <testcase name="Large #2" time="0.018000" classname="zoe.Totals">
      <failure type="wrong" message="total: gives a wrong value">total([767, 372, 919])
expected  2058
returned  180
shop.py line 11:    def total(prices):</failure>
    </testcase>
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Types" skipped="0" tests="7" time="0.073">
    <properties>
      <property name="score" value="7" />
      <property name="max_score" value="7" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="mean([1, 1, 2])" time="0.010000" classname="zoe.Types" />
    <testcase name="tidy([2, 1])" time="0.010000" classname="zoe.Types" />
    <testcase name="stock({&quot;no&quot;, &quot;tea&quot;})" time="0.009000" classname="zoe.Types" />
    <testcase name="first(&quot;milk tea&quot;)" time="0.018000" classname="zoe.Types" />
    <testcase name="echo([1, &quot;a&quot;, None, 2.5])" time="0.009000" classname="zoe.Types" />
    <testcase name="lines(&quot;prices.txt&quot;)" time="0.009000" classname="zoe.Types" />
    <testcase name="lines(&quot;own.txt&quot;)" time="0.008000" classname="zoe.Types" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Pairs" skipped="0" tests="2" time="0.026">
    <properties>
      <property name="score" value="2" />
      <property name="max_score" value="2" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="pair([1, 2, 3, 4], 5)" time="0.018000" classname="zoe.Pairs" />
    <testcase name="pair([1, 2], 9)" time="0.008000" classname="zoe.Pairs" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Baskets" skipped="0" tests="2" time="0.016">
    <properties>
      <property name="score" value="3" />
      <property name="max_score" value="3" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="basket = Basket(); basket.add(4); held = basket.prices(); total(held)" time="0.009000" classname="zoe.Baskets" />
    <testcase name="greet() with input &quot;Al\n&quot;" time="0.008000" classname="zoe.Baskets" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Program" skipped="0" tests="4" time="0.094">
    <properties>
      <property name="score" value="4" />
      <property name="max_score" value="4" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="It prints" time="0.022000" classname="zoe.Program" />
    <testcase name="It writes" time="0.022000" classname="zoe.Program" />
    <testcase name="It writes as the reference does" time="0.024000" classname="zoe.Program" />
    <testcase name="It refuses words" time="0.025000" classname="zoe.Program" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Recursion" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="1" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Recursion" classname="zoe.Recursion" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.No recursion" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="No recursion" classname="zoe.No recursion" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.No sum" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="No sum" classname="zoe.No sum" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.A loop" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="A loop" classname="zoe.A loop" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Imports" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="0" />
      <property name="max_score" value="0" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Imports" classname="zoe.Imports" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Style" skipped="0" tests="1" time="0.000">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="2" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Style" classname="zoe.Style" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Depth" skipped="0" tests="1" time="0.008">
    <properties>
      <property name="score" value="1" />
      <property name="max_score" value="1" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="depth(50)" time="0.008000" classname="zoe.Depth" />
  </testsuite>
  <testsuite errors="0" failures="0" name="zoe.Design" skipped="1" tests="1" time="0.000">
    <properties>
      <property name="score" value="" />
      <property name="max_score" value="8" />
      <property name="submission" value="zoe" />
      <property name="isolation" value="namespaces" />
    </properties>
    <testcase name="Design" classname="zoe.Design">
      <skipped type="skipped" message="marked by hand">Small parts.</skipped>
    </testcase>
  </testsuite>
</testsuites>
