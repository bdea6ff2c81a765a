x=a or b and not c==1+2*-3^4 .."s".."t"
x=(a).b[1]:c(...)"s"{}
x={1,k=nil;[true]=function()end,} -- note
